package dev.curia.verification.trace;

/** The kinds of step that {@code spec/CaesarTrace.tla} takes. */
public enum Action {
  PROPOSE("Propose"),
  VOTE("Vote"),
  DECIDE_FAST("DecideFast"),
  RETRY("Retry"),
  ACCEPT("Accept"),
  DECIDE("Decide"),
  LEARN("Learn"),
  PREPARE("Prepare"),
  PROMISE("Promise"),
  CHOOSE("Choose"),
  LAST_SYNC("LastSync"),
  RESTART("Restart"),
  SEND_VOTE("SendVote"),
  SEND_ACCEPTED("SendAccepted"),
  SEND_PREPARE("SendPrepare"),
  SEND_PROMISE("SendPromise"),
  SEND_STABLE("SendStable");

  private final String tlaName;

  Action(String tlaName) {
    this.tlaName = tlaName;
  }

  @Override
  public String toString() {
    return tlaName;
  }
}
