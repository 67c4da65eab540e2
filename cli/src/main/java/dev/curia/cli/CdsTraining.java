package dev.curia.cli;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Stream;

/**
 * Runs the usual commands once, on loopback and in the working directory. The launcher keeps the
 * classes that this loads in a class-data archive, from which later runs start sooner.
 */
public final class CdsTraining {

  private static final int MAX_POLLS = 200;

  private CdsTraining() {}

  /** It is started as {@code curia lock} is, and its arguments are the command to lock. */
  public static void main(String[] lockedCommand) throws IOException, InterruptedException {
    for (String server :
        List.of(
            startReplicas("redis", List.of("a", "b", "c")), startReplicas("etcd", List.of("d")))) {
      for (int polls = 0; polls < MAX_POLLS && run("status", "--server=" + server) != 0; polls++) {
        Thread.sleep(50);
      }
      run(
          "bench",
          "--server=" + server,
          "--workload=set",
          "--keys=9",
          "--warm-up=0",
          "--seconds=0.1");
    }
    // The port is closed, but all that a request needs is loaded by then.
    System.setProperty("aws.accessKeyId", "training");
    System.setProperty("aws.secretAccessKey", "training");
    System.setProperty("aws.maxAttempts", "1");
    run(
        "lock",
        "status",
        "--disks=s3://training?region=us-east-1&endpoint=http://" + freeAddresses(1).getFirst());
    String disks = "--disks=" + Path.of("disk").toAbsolutePath();
    run("lock", "init", disks);
    run(
        Stream.concat(Stream.of("lock", "run", disks, "name", "--"), Stream.of(lockedCommand))
            .toArray(String[]::new));
    System.exit(0);
  }

  /** Gives the first replica's address for clients. */
  private static String startReplicas(String api, List<String> names) throws IOException {
    List<String> addresses = freeAddresses(2 * names.size());
    StringJoiner cluster = new StringJoiner(",", "--cluster=", "");
    names.forEach(name -> cluster.add(name + "=" + addresses.remove(0)));
    for (String name : names) {
      String listen = "--listen=" + addresses.get(names.indexOf(name));
      new Thread(() ->
          run(
              "server",
              "--api=" + api,
              "--name=" + name,
              "--data=" + name,
              listen,
              cluster.toString()))
          .start();
    }
    return addresses.get(0);
  }

  private static List<String> freeAddresses(int count) throws IOException {
    if (count == 0) {
      return new ArrayList<>();
    }
    try (ServerSocket held = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      List<String> addresses = freeAddresses(count - 1);
      addresses.add("127.0.0.1:" + held.getLocalPort());
      return addresses;
    }
  }

  private static int run(String... args) {
    return Main.commandLine(Map.of(), args).execute(args);
  }
}
