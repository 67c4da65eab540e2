package dev.curia.verification.history;

/** What a client learned about its transaction. */
public enum Outcome {
  /** It ran, between its start and its end. */
  OK,
  /** It did not run and never will. */
  FAILED,
  /** It may run at any time after its start, or never. */
  UNKNOWN
}
