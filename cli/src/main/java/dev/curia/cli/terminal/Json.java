package dev.curia.cli.terminal;

import com.google.gson.GsonBuilder;

/** What {@code --json} prints. */
public final class Json {
  private Json() {}

  /** The record's fields, indented, with a final line end. */
  public static String of(Object record) {
    return new GsonBuilder().setPrettyPrinting().disableHtmlEscaping().create().toJson(record)
        + "\n";
  }
}
