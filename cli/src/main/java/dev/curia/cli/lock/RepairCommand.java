package dev.curia.cli.lock;

import dev.curia.diskpaxos.DiskStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "repair", description = "Replace a failed disk while the store stays in use.")
final class RepairCommand extends StoreCommand {
  @Parameters(index = "0", paramLabel = "OLD", description = "The failed disk, as it is listed.")
  private String old = "";

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "NEW",
      description = "An empty disk to take its place. Default: format OLD again.")
  private @Nullable String replacement;

  @Override
  int run() throws IOException, InterruptedException {
    List<String> disks = new ArrayList<>(disks());
    String target = replacement == null ? old : replacement;
    DiskStore.repair(disks, old, target);
    disks.set(disks.lastIndexOf(old), target);
    System.out.println("Repaired. The disks are now:");
    System.out.println(String.join(",", disks));
    return 0;
  }
}
