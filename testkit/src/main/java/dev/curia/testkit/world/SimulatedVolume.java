package dev.curia.testkit.world;

import dev.curia.replication.log.Volume;
import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A directory that promises no more than {@link Volume} does. A power cut keeps any subset of the
 * unsynced changes of names, and any pieces of the unsynced writes. It may also garble the sectors
 * that they touch, and a failed sync may leave its writes in the cache alone, as on Linux.
 */
public final class SimulatedVolume implements Volume {
  private final String owner;
  private long opens;
  private final Dice dice;
  private final Map<String, Content> names = new TreeMap<>();
  private final Map<String, Content> durableNames = new TreeMap<>();
  private final List<Naming> unsyncedNames = new ArrayList<>();
  private int changesUntilFailure;
  private String failingPrefix = "";
  private @Nullable String failedStep;
  private String lastNamed = "";
  private int sectorBytes;

  /** The content takes this name, or loses its own if there is none. */
  private record Naming(Content content, @Nullable String name) {}

  private record Range(int start, int end) {}

  private static final class Bytes {
    byte[] array = new byte[0];
    int size;

    void write(int position, byte[] from, int offset, int length) {
      if (length > 0) {
        size = Math.max(size, position + length);
        array = size > array.length ? Arrays.copyOf(array, 2 * size) : array;
        System.arraycopy(from, offset, array, position, length);
      }
    }
  }

  private final class Content {
    final Bytes cached = new Bytes();
    final Bytes durable = new Bytes();
    final List<Range> unsynced = new ArrayList<>();

    void persist(int start, int end) {
      durable.write(start, cached.array, start, end - start);
    }

    void garble(int sector) {
      for (int at = sector; at < Math.min(durable.size, sector + sectorBytes); at++) {
        durable.array[at] = (byte) dice.below(256);
      }
    }

    void loseUnsynced(int keptPercent) {
      for (Range write : unsynced) {
        if (sectorBytes > 0 && write.end > write.start && dice.percent(20)) {
          garble((int) dice.between(write.start, write.end - 1) & -sectorBytes);
          continue;
        }
        for (int start = write.start; start < write.end; ) {
          int end = (int) Math.min(write.end, dice.between(start + 1, 2L * write.end - start));
          if (dice.percent(keptPercent)) {
            persist(start, end);
          }
          start = end;
        }
      }
      unsynced.clear();
      cached.array = durable.array.clone();
      cached.size = durable.size;
    }
  }

  public SimulatedVolume(String owner, Dice dice) {
    this.owner = owner;
    this.dice = dice;
  }

  /** Makes one of the next changes fail, counting those to files whose names start so. */
  public void failAfter(int changes, String prefix) {
    changesUntilFailure = changes + 1;
    failingPrefix = prefix;
  }

  /** Lets power cuts garble sectors of this size, or none if it is 0. */
  public void garbleSectors(int bytes) {
    sectorBytes = bytes;
  }

  /** The files as a process would read them now. */
  public SortedMap<String, byte[]> files() {
    SortedMap<String, byte[]> files = new TreeMap<>();
    names.forEach((name, content) ->
        files.put(name, Arrays.copyOf(content.cached.array, content.cached.size)));
    return files;
  }

  /** Makes these the files, durably. No process may be running. */
  public void replaceFiles(Map<String, byte[]> files) {
    names.clear();
    files.forEach((name, bytes) -> {
      Content content = new Content();
      content.cached.write(0, bytes, 0, bytes.length);
      content.persist(0, bytes.length);
      names.put(name, content);
    });
    unsyncedNames.clear();
    durableNames.clear();
    durableNames.putAll(names);
  }

  /** The step that failed since the last {@link #repair}, if any. */
  public @Nullable String failedStep() {
    return failedStep;
  }

  public void repair() {
    changesUntilFailure = 0;
    failedStep = null;
  }

  public void cutPower() {
    int keptPercent = dice.oneOf(0, 0, 50, 80);
    for (Naming change : unsyncedNames) {
      if (dice.percent(keptPercent)) {
        persist(change);
      }
    }
    unsyncedNames.clear();
    names.clear();
    names.putAll(durableNames);
    names.values().forEach(content -> content.loseUnsynced(keptPercent));
  }

  /** A count, which only grows, of the files that were opened. */
  public long opens() {
    return opens;
  }

  @Override
  public List<String> list() {
    return new ArrayList<>(names.keySet());
  }

  @Override
  public File open(String name) throws IOException {
    opens++;
    Content content = names.get(name);
    if (content == null) {
      change("create", name);
      content = new Content();
      name(content, name);
    }
    return new OpenFile(name, content);
  }

  @Override
  public void rename(String from, String to) throws IOException {
    change("rename", from);
    Content content = names.remove(from);
    if (content == null) {
      throw new NoSuchFileException(path(from));
    }
    name(content, to);
  }

  @Override
  public void delete(String name) throws IOException {
    Content content = names.get(name);
    if (content != null) {
      change("delete", name);
      names.remove(name);
      unsyncedNames.add(new Naming(content, null));
    }
  }

  @Override
  public void setAside(String name) throws IOException {
    delete(name);
    syncDirectory();
  }

  @Override
  public void clearAside() {
    // Nothing reads those files, so none was kept.
  }

  @Override
  public void syncDirectory() throws IOException {
    change("directory sync", lastNamed);
    unsyncedNames.forEach(this::persist);
    unsyncedNames.clear();
  }

  @Override
  public String path(String name) {
    return owner + "/" + name;
  }

  private void name(Content content, String name) {
    names.put(name, content);
    unsyncedNames.add(new Naming(content, name));
    lastNamed = name;
  }

  private void persist(Naming change) {
    durableNames.values().remove(change.content);
    if (change.name != null) {
      durableNames.put(change.name, change.content);
    }
  }

  private void change(String step, String name) throws IOException {
    if (changesUntilFailure > 0 && name.startsWith(failingPrefix) && --changesUntilFailure == 0) {
      failedStep = name.replaceAll("^spare-|[-.].*", "") + " " + step;
    }
    if (failedStep != null) {
      throw new IOException("injected failure of " + failedStep);
    }
  }

  private final class OpenFile implements File {
    private final String name;
    private final Content content;
    private boolean closed;

    OpenFile(String name, Content content) {
      this.name = name;
      this.content = content;
    }

    @Override
    public long size() throws IOException {
      return content().cached.size;
    }

    @Override
    public void read(long position, byte[] into, int offset, int length) throws IOException {
      if (length > 0 && position + length > size()) {
        throw new EOFException(path(name) + " ends before " + (position + length));
      } else if (length > 0) {
        System.arraycopy(content().cached.array, (int) position, into, offset, length);
      }
    }

    @Override
    public void write(long position, byte[] from, int offset, int length) throws IOException {
      change("write", name);
      content().cached.write((int) position, from, offset, length);
      content.unsynced.add(new Range((int) position, (int) position + length));
    }

    @Override
    public void sync() throws IOException {
      try {
        change("sync", name);
      } catch (IOException failed) {
        if (dice.percent(70)) {
          content.unsynced.clear();
        }
        throw failed;
      }
      content().unsynced.forEach(write -> content.persist(write.start, write.end));
      content.unsynced.clear();
    }

    @Override
    public void close() {
      closed = true;
    }

    private Content content() throws IOException {
      if (closed) {
        throw new IOException(path(name) + " is used after it was closed");
      }
      return content;
    }
  }
}
