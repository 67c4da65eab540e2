package dev.curia.cli.admin;

import dev.curia.cli.client.Admin;
import dev.curia.cli.client.ClientOptions;
import dev.curia.cli.terminal.Table;
import dev.curia.replication.config.MemberList;
import dev.curia.replication.machine.Status;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.SortedMap;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The {@code curia member} command. */
@Command(name = "member", description = "Add, remove and list the replicas of a running cluster.")
public final class MemberCommand {
  /** Longer than a replica lets a request wait. */
  private static final Duration PATIENCE = Duration.ofSeconds(45);

  @Command(description = "Invite a new replica, or record a member's new address.")
  void add(
      @Mixin ClientOptions client,
      @Parameters(paramLabel = "NAME=HOST:PORT", description = "Its entry in --cluster.")
          String entry)
      throws IOException {
    SortedMap<String, String> entries = MemberList.parse(entry);
    if (entries.size() != 1) {
      throw new IllegalArgumentException("add one NAME=HOST:PORT at a time");
    }
    String name = entries.firstKey();
    Status status =
        ask(client, admin -> admin.addMember(name, Objects.requireNonNull(entries.get(name))));
    boolean moved =
        status.members().stream().anyMatch(member -> member.name().equals(name) && member.voting());
    System.out.println(
        moved
            ? "Recorded the address of " + name + ". Start it on its own directory, with"
            : "Invited "
                + name
                + ", which votes once it is current. Start it on an empty directory, with");
    printList(status);
    System.out.println("Give the others that list at their next start.");
  }

  @Command(description = "Remove a replica, which then stops.")
  void remove(
      @Mixin ClientOptions client,
      @Parameters(paramLabel = "NAME", description = "The replica.") String name)
      throws IOException {
    String member = MemberList.name(name);
    Status status = ask(client, admin -> admin.removeMember(member));
    System.out.println(
        "Removed "
            + name.strip()
            + ". If it runs, keep its directory until it has stopped by itself.");
    System.out.println("Give the others this list at their next start:");
    printList(status);
  }

  @Command(description = "List the replicas.")
  void list(@Mixin ClientOptions client) throws IOException {
    Table table = new Table("NAME", "ADDRESS", "STATE");
    for (Status.Member member : ask(client, Admin::status).members()) {
      table.add(member.name(), member.address(), Verdict.stateOf(member));
    }
    System.out.print(table);
  }

  private interface Question {
    Status put(Admin admin) throws IOException;
  }

  private static Status ask(ClientOptions client, Question question) throws IOException {
    try (Admin admin = client.admin(PATIENCE)) {
      return question.put(admin);
    }
  }

  private static void printList(Status status) {
    System.out.println(
        status.members().stream()
            .map(member -> member.name() + "=" + member.address())
            .collect(Collectors.joining(",", "  --cluster ", "")));
  }
}
