package dev.curia.benchmarks.aeron;

import io.aeron.archive.Archive;
import io.aeron.archive.ArchiveThreadingMode;
import io.aeron.archive.client.AeronArchive;
import io.aeron.cluster.ClusteredMediaDriver;
import io.aeron.cluster.ConsensusModule;
import io.aeron.cluster.service.ClusteredServiceContainer;
import io.aeron.driver.ThreadingMode;
import java.io.File;
import java.util.List;
import org.agrona.concurrent.NoOpLock;

/** One replica of Aeron Cluster. Its arguments are its number, the first port and its directory. */
public final class AeronNode {
  /** The data of each write is synced. */
  private static final int SYNC_LEVEL = 1;

  private static final String REPLICATION = "aeron:udp?endpoint=127.0.0.1:0" + Transport.LOOPBACK;

  /** From the first port: those for ingress, consensus, the log, catching up and the archive. */
  private static final List<Integer> PORTS = List.of(0, 10, 13, 16, 20);

  private AeronNode() {}

  public static void main(String[] args) throws InterruptedException {
    int id = Integer.parseInt(args[0]);
    int basePort = Integer.parseInt(args[1]);
    File clusterDirectory = new File(args[2], "cluster");
    String shared = Transport.directory(basePort, id);
    var driver =
        Transport.driver(shared, basePort + 30 + 10 * id)
            .threadingMode(ThreadingMode.SHARED)
            .sharedIdleStrategy(Transport.idleStrategy());
    var archive =
        new Archive.Context()
            .aeronDirectoryName(shared)
            .archiveDir(new File(args[2], "archive"))
            .controlChannel("aeron:udp?endpoint=" + Transport.HOST + (basePort + 20 + id))
            .localControlChannel("aeron:ipc?term-length=64k")
            .replicationChannel(REPLICATION)
            .archiveClientContext(new AeronArchive.Context().controlResponseChannel(REPLICATION))
            .recordingEventsEnabled(false)
            .threadingMode(ArchiveThreadingMode.SHARED)
            .idleStrategySupplier(Transport::idleStrategy)
            .fileSyncLevel(SYNC_LEVEL)
            .catalogFileSyncLevel(SYNC_LEVEL)
            .errorHandler(Throwable::printStackTrace);
    var archiveClient =
        new AeronArchive.Context()
            .lock(NoOpLock.INSTANCE)
            .controlRequestChannel(archive.localControlChannel())
            .controlRequestStreamId(archive.localControlStreamId())
            .controlResponseChannel(archive.localControlChannel())
            .aeronDirectoryName(shared);
    var consensus =
        new ConsensusModule.Context()
            .aeronDirectoryName(shared)
            .clusterMemberId(id)
            .clusterMembers(members(basePort))
            .clusterDir(clusterDirectory)
            .archiveContext(archiveClient.clone())
            .replicationChannel(REPLICATION)
            .fileSyncLevel(SYNC_LEVEL)
            .idleStrategySupplier(Transport::idleStrategy)
            .ingressChannel(Transport.INGRESS)
            .logChannel("aeron:udp?term-length=16m" + Transport.LOOPBACK + Transport.LARGE_MTU)
            .consensusChannel("aeron:udp?term-length=64k" + Transport.LOOPBACK)
            .followerCatchupChannel("aeron:udp?interface=127.0.0.1")
            .leaderArchiveControlChannel("aeron:udp?term-length=64k" + Transport.LOOPBACK)
            .ingressFragmentLimit(1024)
            .errorHandler(Throwable::printStackTrace);
    ClusteredMediaDriver.launch(driver, archive, consensus);
    ClusteredServiceContainer.launch(
        new ClusteredServiceContainer.Context()
            .aeronDirectoryName(shared)
            .archiveContext(archiveClient.clone())
            .clusterDir(clusterDirectory)
            .clusteredService(new AeronService())
            .logFragmentLimit(1024)
            .idleStrategySupplier(Transport::idleStrategy)
            .errorHandler(Throwable::printStackTrace));
    Thread.currentThread().join();
  }

  private static String members(int basePort) {
    StringBuilder members = new StringBuilder();
    for (int id = 0; id < 3; id++) {
      members.append(id);
      for (int offset : PORTS) {
        members.append(',').append(Transport.HOST).append(basePort + offset + id);
      }
      members.append('|');
    }
    return members.toString();
  }
}
