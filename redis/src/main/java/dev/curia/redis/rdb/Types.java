package dev.curia.redis.rdb;

/** The first byte of a value. */
final class Types {
  static final int STRING = 0;
  static final int LIST = 1;
  static final int SET = 2;
  static final int SORTED_SET_AS_TEXT = 3;
  static final int HASH = 4;
  static final int SORTED_SET = 5;
  static final int MODULE = 7;
  static final int LIST_ZIPLIST = 10;
  static final int SET_OF_INTEGERS = 11;
  static final int SORTED_SET_ZIPLIST = 12;
  static final int HASH_ZIPLIST = 13;
  static final int LIST_OF_ZIPLISTS = 14;
  static final int STREAM_1 = 15;
  static final int HASH_LISTPACK = 16;
  static final int SORTED_SET_LISTPACK = 17;
  static final int LIST_OF_LISTPACKS = 18;
  static final int STREAM_2 = 19;
  static final int SET_LISTPACK = 20;
  static final int STREAM_3 = 21;

  /** Valkey's. */
  static final int HASH_WITH_DEADLINES = 22;

  // Redis's.
  static final int HASH_WITH_OFFSETS = 24;
  static final int HASH_LISTPACK_WITH_DEADLINES = 25;
  static final int STREAM_4 = 26;
  static final int STREAM_5 = 27;

  private Types() {}
}
