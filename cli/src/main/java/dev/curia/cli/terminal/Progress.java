package dev.curia.cli.terminal;

import java.io.InputStream;
import java.io.OutputStream;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/** Shows a long task on a terminal, and nowhere else. */
public final class Progress implements AutoCloseable {
  private final @Nullable ProgressBar bar;

  /** Starts a bar that is full at this many steps, and leaves no trace when it is closed. */
  public Progress(String task, long steps) {
    bar = isWatched() ? bar(task, steps).clearDisplayOnFinish().build() : null;
  }

  /** The same bytes. The bar ends when the stream is closed. */
  public static InputStream of(String task, InputStream in, long size) {
    return isWatched() ? ProgressBar.wrap(in, bar(task, size).setUnit(" KiB", 1024)) : in;
  }

  /** Likewise, for bytes whose number is not known. */
  public static OutputStream of(String task, OutputStream out) {
    return isWatched() ? ProgressBar.wrap(out, bar(task, -1).setUnit(" KiB", 1024)) : out;
  }

  /** Moves the bar, with a few words beside it. */
  public void show(long step, String note) {
    if (bar != null) {
      bar.stepTo(step).setExtraMessage(note);
    }
  }

  @Override
  public void close() {
    if (bar != null) {
      bar.close();
    }
  }

  @SuppressWarnings("SystemConsoleNull") // Java 25 again has none without a terminal.
  public static boolean isWatched() {
    return System.console() != null;
  }

  private static ProgressBarBuilder bar(String task, long size) {
    return new ProgressBarBuilder()
        .setTaskName(task)
        .setInitialMax(size)
        .setStyle(ProgressBarStyle.ASCII)
        .setUpdateIntervalMillis(200);
  }
}
