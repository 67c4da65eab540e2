package dev.curia.cli.admin;

import java.io.InputStream;
import java.io.OutputStream;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;

/** Shows a long copy on a terminal, and nowhere else. */
@SuppressWarnings("SystemConsoleNull") // Only JDK 22 to 24 have a console without a terminal.
final class Progress {
  private Progress() {}

  /** The same bytes. The bar ends when the stream is closed. */
  static InputStream of(String task, InputStream in, long size) {
    return System.console() == null ? in : ProgressBar.wrap(in, bar(task, size));
  }

  /** Likewise, for bytes whose number is not known. */
  static OutputStream of(String task, OutputStream out) {
    return System.console() == null ? out : ProgressBar.wrap(out, bar(task, -1));
  }

  private static ProgressBarBuilder bar(String task, long size) {
    return new ProgressBarBuilder()
        .setTaskName(task)
        .setInitialMax(size)
        .setUnit(" KiB", 1024)
        .setStyle(ProgressBarStyle.ASCII)
        .setUpdateIntervalMillis(200);
  }
}
