package dev.curia.verification.simulator;

import java.util.List;

/** What a run does besides ordering commands under faults. */
public enum Profile {
  /** One epoch, and no checkpoints after the first. */
  ORDERING(
      "FAST, SLOW, RETRIED, RECOVERED, UNANIMOUS, RELEASED_BY_SYNC, PERMITTED, ABSORBED, VOTE_HELD, "
          + "VOTE_WAITED, REJECTED, NACKED, CHOSE_ACCEPTED, CHOSE_FIRST, CHOSE_NOOP, BODY_MISSING, "
          + "FETCHED, READ_WAITED, READ_UNDISTURBED, READ_DISTURBED, ASKED_AGAIN, clean stop, failed log write, failed log sync, session retry, "
          + "unknown outcome, read of several keys, news, replayed change"),

  /** Frequent checkpoints, and so snapshots. */
  CHECKPOINTS(
      "ASKED_FORGOTTEN, INFERRED_NOOP, SNAPSHOT_INSTALLED, SNAPSHOT_ABANDONED, VERIFIED, backup, "
          + "failed checkpoint create, failed checkpoint write, failed checkpoint sync, "
          + "failed checkpoint rename, failed checkpoint directory sync"),

  /** Also wipes and changes of members. */
  MEMBERS(
      "wipe, addition, removal, move, stale list, blank with an old list, DISMISSED, failed snapshot create, failed snapshot write, "
          + "failed snapshot sync, failed snapshot rename, failed snapshot directory sync"),

  /** Two replicas and a witness, to begin with. */
  WITNESS(
      "SETTLED, TAKEOVER_WON, TAKEOVER_LOST, CLOSE_WITNESSED, CLOSE_AGREED, dead witness, new witness"),

  /** Random Redis commands, with checkpoints, wipes and changes of members. */
  REDIS(
      "redis string, redis bitmap, redis generic, redis hash, redis list, redis set, "
          + "redis sorted-set, redis stream, redis unit stopped for keys, redis scripting, redis pubsub, redis server, redis transactions, "
          + "redis dbsize, redis keys, redis scan, redis randomkey, redis flushall, "
          + "redis watched key changed, redis watched key unchanged, redis pop timed out, "
          + "redis pop woken from another replica, redis read during a write, redis reads in a pipeline, redis refusal, "
          + "redis unknown outcome, redis out of memory, redis unit stopped early, "
          + "redis unit outlives its proposer, redis unit stopped for room, redis unit stopped for expiry"),

  /** One Redis lock, while one replica's clock is far off, or after all were. */
  LOCK("lock granted on a wrong clock, clocks put right"),
  /** Synced data that rots or goes back in time, and states that come to differ. */
  DAMAGE(
      "cut file, zeroed file, flipped file, deleted file, rollback, corruption, REBUILDING, DIVERGED"),
  /** Replicas of several releases, which are upgraded meanwhile. */
  UPGRADE("upgrade, downgrade"),
  /** A storm of up to 14 s under steady load, at times on slow links. */
  LONG("long transfer"),
  /** Long links of which one replica has the shortest, with wipes and changes of members. */
  SEQUENCER("FORWARDED, FORWARD_LATE, FORWARD_FENCED"),

  /**
   * Transactions, compactions and watches of etcd's API, with checkpoints, wipes and changes of
   * members.
   */
  ETCD(
      "etcd compaction, etcd failure, etcd watch events, etcd watch progress, etcd watch compacted, SNAPSHOT_INSTALLED, wipe");

  /** The usual campaign. Runs of the ordering alone are the shortest. */
  static final List<Profile> MIX =
      List.of(
          ORDERING,
          CHECKPOINTS,
          MEMBERS,
          WITNESS,
          REDIS,
          ORDERING,
          LOCK,
          DAMAGE,
          UPGRADE,
          LONG,
          SEQUENCER);

  private final String required;

  Profile(String required) {
    this.required = required;
  }

  /** What a campaign of this profile must reach at least once. */
  List<String> required() {
    return List.of(required.split(", ", -1));
  }

  boolean changesMembers() {
    return this != ORDERING && this != CHECKPOINTS;
  }
}
