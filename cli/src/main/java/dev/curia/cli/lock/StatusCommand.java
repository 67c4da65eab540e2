package dev.curia.cli.lock;

import static java.util.stream.Collectors.joining;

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

@Command(name = "status", description = "Show the disks' health and the locks' holders.")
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
      printJson(status, holders);
    } else {
      printText(status, holders);
    }
    return status.available() ? 0 : NO_MAJORITY;
  }

  private void printText(StoreStatus status, List<Holder> holders) {
    String id = status.id().map(UUID::toString).orElse("unknown");
    System.out.println("store " + id + (status.available() ? ": available" : ": no majority"));
    for (StoreStatus.Disk disk : status.disks()) {
      String seats = disk.takenSeats() == 0 ? "" : ", seats taken: " + disk.takenSeats();
      System.out.println("disk " + disk.location() + ": " + disk.problem().orElse("ok") + seats);
    }
    for (Holder holder : holders) {
      System.out.printf(
          "lock %s: held by %s, token %s, TTL %s s, renewed %s%n",
          holder.lock(), holder.process(), holder.token(), seconds(holder), holder.renewed());
    }
    if (holders.isEmpty() && status.available()) {
      System.out.println(name == null ? "no lock is held" : "lock " + name + ": free");
    }
  }

  private static void printJson(StoreStatus status, List<Holder> holders) {
    System.out.printf(
        "{\"store\":%s,\"available\":%s,\"disks\":[%s],\"locks\":[%s]}%n",
        status.id().map(id -> quote(id.toString())).orElse("null"),
        status.available(),
        status.disks().stream().map(StatusCommand::json).collect(joining(",")),
        holders.stream().map(StatusCommand::json).collect(joining(",")));
  }

  private static String json(StoreStatus.Disk disk) {
    return "{\"location\":%s,\"problem\":%s,\"takenSeats\":%s}"
        .formatted(
            quote(disk.location()),
            disk.problem().map(StatusCommand::quote).orElse("null"),
            disk.takenSeats());
  }

  private static String json(Holder holder) {
    return "{\"name\":%s,\"holder\":%s,\"token\":%s,\"ttlSeconds\":%s,\"renewed\":\"%s\"}"
        .formatted(
            quote(holder.lock()),
            quote(holder.process()),
            holder.token(),
            seconds(holder),
            holder.renewed());
  }

  private static double seconds(Holder holder) {
    return holder.ttl().toMillis() / 1000.0;
  }

  private static String quote(String text) {
    StringBuilder quoted = new StringBuilder("\"");
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      boolean plain = c >= ' ' && c <= '~' && c != '"' && c != '\\';
      quoted.append(plain ? String.valueOf(c) : "\\u%04x".formatted((int) c));
    }
    return quoted.append('"').toString();
  }
}
