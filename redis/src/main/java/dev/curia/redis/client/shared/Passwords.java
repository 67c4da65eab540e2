package dev.curia.redis.client.shared;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.List;

/** The passwords that let a client in. Having two lets clients move from one to the other. */
public final class Passwords {
  /** Lets every client in. */
  public static final Passwords NONE = new Passwords(List.of());

  private static final int MAX_BYTES = 4096;

  /** Digests have one length, so the time of a comparison tells nothing about a password's. */
  private final List<byte[]> digests;

  /**
   * Accepts any of these.
   *
   * @throws IllegalArgumentException if one is empty or too long
   */
  public Passwords(List<String> passwords) {
    digests = passwords.stream().map(Passwords::checked).map(Passwords::digest).toList();
  }

  private static byte[] checked(String password) {
    byte[] bytes = password.getBytes(UTF_8);
    if (bytes.length == 0 || bytes.length > MAX_BYTES) {
      throw new IllegalArgumentException("a password must have 1 to " + MAX_BYTES + " bytes");
    }
    return bytes;
  }

  private static byte[] digest(byte[] password) {
    try {
      return MessageDigest.getInstance("SHA-256").digest(password);
    } catch (NoSuchAlgorithmException impossible) {
      throw new AssertionError("every JDK has SHA-256", impossible);
    }
  }

  public boolean areRequired() {
    return !digests.isEmpty();
  }

  /** With no password set, any will do, as in Redis. */
  public boolean accept(byte[] attempt) {
    byte[] attempted = digest(attempt);
    boolean accepted = !areRequired();
    for (byte[] digest : digests) {
      accepted |= MessageDigest.isEqual(digest, attempted);
    }
    return accepted;
  }
}
