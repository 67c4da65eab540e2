package dev.curia.verification.history;

import java.util.List;

/** One step of a transaction. Every key holds a list of numbers, empty at first. */
public sealed interface Step {
  String key();

  /** Adds a value to the end of the key's list. No value is appended to one key twice. */
  record Append(String key, long value) implements Step {}

  /** Returned the key's whole list. Ignored unless the transaction's outcome is OK. */
  record Read(String key, List<Long> values) implements Step {}
}
