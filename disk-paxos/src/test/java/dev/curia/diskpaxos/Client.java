package dev.curia.diskpaxos;

import dev.curia.diskpaxos.io.Disk;
import dev.curia.diskpaxos.io.Lane;
import dev.curia.diskpaxos.io.Lanes;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** A store whose paths to real disks can hang or be cut, between any two reads or writes. */
final class Client implements AutoCloseable {
  final Lanes lanes;
  final DiskStore store;
  private final Set<Integer> hung = ConcurrentHashMap.newKeySet();
  private final CompletableFuture<Void> resumed = new CompletableFuture<>();
  private volatile boolean killed;

  Client(List<String> disks) throws IOException, InterruptedException {
    this(disks, DiskStore.DEFAULT_TIMEOUT);
  }

  Client(List<String> disks, Duration timeout, Integer... hungFromTheStart)
      throws IOException, InterruptedException {
    hang(hungFromTheStart);
    List<Lane> all = new ArrayList<>();
    for (String location : disks) {
      all.add(new Lane(location, intercept(Disk.at(location), all.size())));
    }
    lanes = new Lanes(all);
    store = new DiskStore(Quorum.connect(lanes, timeout.toNanos()));
  }

  private Disk intercept(Disk disk, int index) {
    InvocationHandler handler =
        (proxy, method, args) -> {
          if (method.getName().equals("open") || method.getName().equals("perform")) {
            if (hung.contains(index)) {
              resumed.join();
            }
            if (killed) {
              throw new IOException("killed");
            }
          }
          try {
            return method.invoke(disk, args);
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        };
    return (Disk)
        Proxy.newProxyInstance(Disk.class.getClassLoader(), new Class<?>[] {Disk.class}, handler);
  }

  void hang(Integer... disks) {
    hung.addAll(List.of(disks));
  }

  void resume() {
    resumed.complete(null);
  }

  /** To the disks this is kill -9: no further I/O, so no release and no seat given back. */
  void kill() {
    killed = true;
  }

  @Override
  public void close() {
    resume();
    store.close();
  }
}
