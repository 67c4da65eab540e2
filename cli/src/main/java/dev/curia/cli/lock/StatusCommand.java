package dev.curia.cli.lock;

import dev.curia.cli.terminal.Json;
import dev.curia.diskpaxos.DiskStore;
import dev.curia.diskpaxos.Holder;
import dev.curia.diskpaxos.StoreStatus;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "status",
    description = "Show the disks' health and the locks' holders.",
    exitCodeListHeading = "%nExit status:%n",
    exitCodeList = {"0:every disk votes", "1:a disk is faulty", "69:no majority of the disks"})
final class StatusCommand extends StoreCommand {
  @Option(names = "--json", description = "Print one JSON object.")
  private boolean json;

  @Parameters(arity = "0..1", paramLabel = "NAME", description = "Show only this lock.")
  private @Nullable String name;

  @Override
  int run() throws IOException, InterruptedException {
    StoreStatus status = DiskStore.status(disks());
    List<Holder> holders =
        status.holders().stream().filter(it -> name == null || it.lock().equals(name)).toList();
    if (json) {
      System.out.print(Json.of(report(status, holders)));
    } else {
      printText(status, holders);
    }
    return !status.available() ? NO_MAJORITY : status.degraded() ? DEGRADED : 0;
  }

  private void printText(StoreStatus status, List<Holder> holders) {
    String id = status.id().map(UUID::toString).orElse("unknown");
    String state = status.degraded() ? "available, but degraded" : "available";
    System.out.println("store " + id + ": " + (status.available() ? state : "no majority"));
    for (StoreStatus.Disk disk : status.disks()) {
      String seats = disk.takenSeats() == 0 ? "" : ", seats taken: " + disk.takenSeats();
      System.out.println("disk " + disk.location() + ": " + disk.problem().orElse("ok") + seats);
    }
    for (Holder holder : holders) {
      System.out.printf(
          "lock %s: %s by %s%s, token %s, TTL %s s, renewed %s%n",
          holder.lock(),
          status.silent().contains(holder) ? "silent, last held" : "held",
          holder.process(),
          holder.value().isEmpty() ? "" : " (" + holder.value() + ")",
          holder.token(),
          seconds(holder),
          holder.renewed());
    }
    if (holders.isEmpty() && status.available()) {
      System.out.println(name == null ? "no lock is held" : "lock " + name + ": free");
    }
  }

  private static Report report(StoreStatus status, List<Holder> holders) {
    return new Report(
        status.id().orElse(null),
        status.available(),
        status.degraded(),
        status.disks().stream().map(DiskRow::new).toList(),
        holders.stream().map(it -> new LockRow(it, !status.silent().contains(it))).toList());
  }

  private static double seconds(Holder holder) {
    return holder.ttl().toMillis() / 1000.0;
  }

  record Report(
      @Nullable UUID store,
      boolean available,
      boolean degraded,
      List<DiskRow> disks,
      List<LockRow> locks) {}

  record DiskRow(String location, String state, int takenSeats) {
    DiskRow(StoreStatus.Disk disk) {
      this(disk.location(), disk.problem().orElse("ok"), disk.takenSeats());
    }
  }

  record LockRow(
      String name,
      String holder,
      String value,
      boolean live,
      long token,
      double ttlSeconds,
      String renewed) {
    LockRow(Holder holder, boolean live) {
      this(
          holder.lock(),
          holder.process(),
          holder.value(),
          live,
          holder.token(),
          seconds(holder),
          holder.renewed().toString());
    }
  }
}
