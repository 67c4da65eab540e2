package dev.curia.redis.migration;

/** What stands between the values of an RDB file. */
final class Opcodes {
  static final int NEVER_EVICTED = 241;
  static final int SLOT = 244;
  static final int FUNCTIONS = 245;
  static final int MODULE = 247;
  static final int IDLE_TIME = 248;
  static final int FREQUENCY = 249;
  static final int REMARK = 250;
  static final int SIZES = 251;
  static final int DEADLINE_MILLIS = 252;
  static final int DEADLINE_SECONDS = 253;
  static final int DATABASE = 254;
  static final int END = 255;

  private Opcodes() {}
}
