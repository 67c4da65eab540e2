package dev.curia.redis.resp;

/** Ends a command with an error for its client. The message starts with the error's code. */
public final class ErrorReply extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String text;

  /** An error such as {@code "ERR syntax error"}, with one character for each byte. */
  public ErrorReply(String text) {
    super(text, null, false, false);
    this.text = text;
  }

  public static ErrorReply syntax() {
    return new ErrorReply("ERR syntax error");
  }

  public static ErrorReply wrongType() {
    return new ErrorReply("WRONGTYPE Operation against a key holding the wrong kind of value");
  }

  public static ErrorReply wrongArity(String command) {
    return new ErrorReply("ERR wrong number of arguments for '" + command + "' command");
  }

  public static ErrorReply outOfMemory() {
    return new ErrorReply("OOM command not allowed when used memory > 'maxmemory'.");
  }

  public String text() {
    return text;
  }
}
