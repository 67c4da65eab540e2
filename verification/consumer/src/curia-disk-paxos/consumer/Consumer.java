package consumer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curia.diskpaxos.DiskStore;
import java.util.List;

public class Consumer {
  public static void main(String[] args) throws Exception {
    List<String> disks = List.of(args[0]);
    DiskStore.init(disks);
    try (DiskStore store = DiskStore.open(disks)) {
      store.agree("word", "works".getBytes(UTF_8));
      System.out.println(new String(store.agree("word", "late".getBytes(UTF_8)), UTF_8));
    }
  }
}
