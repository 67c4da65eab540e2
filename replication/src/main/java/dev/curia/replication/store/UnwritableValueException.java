package dev.curia.replication.store;

/** The codec threw at a value that is already part of the state. */
public final class UnwritableValueException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String author;

  UnwritableValueException(String author, Throwable cause) {
    super("the codec cannot write a stored value: " + cause, cause);
    this.author = author;
  }

  /** The name of the last command that changed the value, or empty if it is not known. */
  public String author() {
    return author;
  }
}
