package dev.curia.cli.server;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;

/**
 * SIGHUP. Java's only way to catch a signal is {@code sun.misc.Signal}, whose every direct use is a
 * warning that cannot be suppressed.
 */
final class Hangup {
  private Hangup() {}

  /** Has each signal run the action, on a thread of its own. */
  static void handle(Runnable action) {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> callback = Class.forName("sun.misc.SignalHandler");
      InvocationHandler call =
          (_, _, _) -> {
            action.run();
            return null;
          };
      signal
          .getMethod("handle", signal, callback)
          .invoke(
              null,
              signal.getConstructor(String.class).newInstance("HUP"),
              Proxy.newProxyInstance(null, new Class<?>[] {callback}, call));
    } catch (InvocationTargetException refused) {
      // With -Xrs, or on Windows, the JVM leaves the signal alone.
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("this JVM cannot catch signals", e);
    }
  }
}
