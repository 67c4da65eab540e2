package dev.curia.replication.caesar.model;

/** The protocol has done what it never may, so the replica stops before it makes things worse. */
public final class BrokenInvariantException extends IllegalStateException {
  private static final long serialVersionUID = 1;

  public BrokenInvariantException(String invariant, long id, String evidence) {
    super("%s is broken on batch %s: %s".formatted(invariant, Ids.toString(id), evidence));
  }
}
