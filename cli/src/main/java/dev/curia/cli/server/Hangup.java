package dev.curia.cli.lock;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.function.Consumer;

/**
 * The signals that are passed on to the command. Java's only way to catch one is {@code
 * sun.misc.Signal}, whose every direct use is a warning that cannot be suppressed.
 */
final class Signals {
  private static final Map<String, Integer> NUMBERS =
      Map.of("HUP", 1, "INT", 2, "USR1", 10, "TERM", 15);

  private Signals() {}

  /** The status that a shell reports for a process that this signal has ended. */
  static int exitStatus(String name) {
    return 128 + NUMBERS.getOrDefault(name, 0);
  }

  static void handle(Consumer<String> handler) {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> callback = Class.forName("sun.misc.SignalHandler");
      for (String name : NUMBERS.keySet()) {
        InvocationHandler call =
            (proxy, method, args) -> {
              handler.accept(name);
              return null;
            };
        signal
            .getMethod("handle", signal, callback)
            .invoke(
                null,
                signal.getConstructor(String.class).newInstance(name),
                Proxy.newProxyInstance(null, new Class<?>[] {callback}, call));
      }
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("this JVM cannot catch signals", e);
    }
  }
}
