package dev.curia.etcd.api;

/** How a call has failed. It is a reply and no fault of the program, so it has no stack trace. */
public final class EtcdException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public final Code code;
  public final String text;

  EtcdException(Code code, String text) {
    super(text, null, false, false);
    this.code = code;
    this.text = text;
  }
}
