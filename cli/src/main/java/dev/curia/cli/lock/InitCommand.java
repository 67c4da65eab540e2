package dev.curia.cli.lock;

import dev.curia.diskpaxos.DiskStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "init", description = "Make a store on 1, 3 or 5 empty disks.")
final class InitCommand extends StoreCommand {
  @Parameters(
      paramLabel = "DISK",
      description = "A new file, a zeroed block device of 128 MiB or more, or s3://BUCKET/PREFIX.")
  private List<String> named = new ArrayList<>();

  @Override
  int run() throws IOException, InterruptedException {
    List<String> disks = named.isEmpty() ? disks() : DiskStore.split(String.join(",", named));
    UUID store = DiskStore.init(disks);
    System.out.println("Made store " + store + ". Use it with --disks or CURIA_DISKS:");
    System.out.println(String.join(",", disks));
    return 0;
  }
}
