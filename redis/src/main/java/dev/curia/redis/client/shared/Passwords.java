package dev.curia.redis.client.shared;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curia.redis.acl.User;
import dev.curia.redis.command.Caller;
import dev.curia.server.ServerBuilder;
import java.util.List;

/**
 * The default user's passwords that a replica is started with. Having two lets clients move from
 * one to the other.
 */
public final class Passwords {
  /** Leaves the default user as it is stored. */
  public static final Passwords NONE = new Passwords(List.of(), false);

  private volatile List<String> hashes;
  private final boolean rescues;

  /**
   * Accepts any of these.
   *
   * @param rescues whether they give every right, whatever rules the default user has
   */
  public Passwords(List<String> passwords, boolean rescues) {
    hashes = hashesOf(passwords);
    this.rescues = rescues;
  }

  private static List<String> hashesOf(List<String> passwords) {
    return passwords.stream().map(password -> User.hash(password.getBytes(UTF_8))).toList();
  }

  /** Any thread may call it. */
  public void replace(List<String> passwords) {
    hashes = hashesOf(ServerBuilder.replacement(hashes, passwords));
  }

  /** The user as this replica lets it in. */
  public User addedTo(User stored) {
    if (!stored.name().equals(User.DEFAULT)) {
      return stored;
    }
    User user = rescues ? User.initial() : stored;
    return hashes.isEmpty() ? user : user.withHashes(hashes);
  }

  /** The id under which the user's requests are judged. */
  public long idOf(User user) {
    return rescues && user.name().equals(User.DEFAULT) ? Caller.RESCUER : user.id();
  }
}
