package dev.curia.verification.cluster;

import dev.curia.replication.platform.Platform;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;

/** The content of a stopped replica's directory at one moment. */
record DataFiles(Map<Path, ByteBuffer> contentByName) {
  static DataFiles of(Server server) throws IOException {
    Map<Path, ByteBuffer> contentByName = new TreeMap<>();
    for (Path file : server.files()) {
      if (Files.isRegularFile(file)) {
        Path name = server.data().relativize(file);
        contentByName.put(name, ByteBuffer.wrap(Files.readAllBytes(file)));
      }
    }
    return new DataFiles(contentByName);
  }

  /** Any replay notes which command it is in, also one that then finds damage. */
  DataFiles withoutTrail() {
    Map<Path, ByteBuffer> data = new TreeMap<>(contentByName);
    data.remove(Path.of(Platform.Trail.FILE));
    return new DataFiles(data);
  }

  /** Kills the replica, and leaves it these files and no others. */
  void putBack(Server server) throws IOException {
    server.wipe();
    for (var entry : contentByName.entrySet()) {
      Path file = server.data().resolve(entry.getKey());
      Files.createDirectories(file.getParent());
      Files.write(file, entry.getValue().array());
    }
  }
}
