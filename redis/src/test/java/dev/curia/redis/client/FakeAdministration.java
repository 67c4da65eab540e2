package dev.curia.redis.client;

import dev.curia.replication.machine.Status;
import dev.curia.replication.machine.Verification;
import dev.curia.replication.server.Completion;
import dev.curia.server.admin.Administration;
import dev.curia.server.admin.Administration.Download;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Accepts every new member, refuses every removal, and has a backup of four chunks. */
final class FakeAdministration implements Administration, Administration.Download {
  static final int CHUNK_BYTES = 1000;

  int chunksRead;
  boolean downloadClosed;

  private final FakeCluster cluster;

  FakeAdministration(FakeCluster cluster) {
    this.cluster = cluster;
  }

  @Override
  public void addMember(String name, String address, Completion<Status> completion) {
    cluster.soon(() -> completion.succeeded(cluster.a.status()));
  }

  @Override
  public void removeMember(String name, Completion<Status> completion) {
    cluster.soon(() -> completion.failed(new IllegalArgumentException("no member " + name)));
  }

  @Override
  public void backup(Completion<Download> completion) {
    cluster.soon(() -> completion.succeeded(this));
  }

  @Override
  public void verify(Completion<Verification> completion) {
    Verification result =
        new Verification(new TreeMap<>(Map.of("a", -1L, "b", 2L)), List.of("c"), List.of("b"));
    cluster.soon(() -> completion.succeeded(result));
  }

  @Override
  public long size() {
    return 4 * CHUNK_BYTES;
  }

  @Override
  public void read(Completion<byte[]> completion) {
    byte[] chunk = new byte[CHUNK_BYTES];
    Arrays.fill(chunk, (byte) ('0' + chunksRead++));
    cluster.soon(() -> completion.succeeded(chunk));
  }

  @Override
  public void close() {
    downloadClosed = true;
  }
}
