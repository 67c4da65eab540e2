package dev.curia.replication.journal;

import dev.curia.replication.caesar.model.Entry;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.MalformedException;
import dev.curia.replication.wire.MessageCodec;

/** The log's entries as bytes: the epoch, a kind, then the fields in the order of their record. */
public final class EntryCodec {
  /** The witness confirmed the CLOSE at which the epoch had paused. It has no fields. */
  public static final int CLOSED = 7;

  /** The witness gave the epoch to this replica, which stopped here. It has no fields. */
  public static final int TAKEOVER = 8;

  /** The {@link PeerMarks}, which end each group from version 2 on. */
  static final int MARKS = 9;

  private static final int SEEN = 1;
  private static final int VOTED = 2;
  private static final int PROMISED = 3;
  private static final int ACCEPTED = 4;
  private static final int LEARNED = 5;
  private static final int RESERVED = 6;

  private EntryCodec() {}

  public static void encode(Entry entry, Encoder out) {
    switch (entry) {
      case Entry.Seen e -> MessageCodec.encode(e.body(), out.int8(SEEN).varint(e.id()));
      case Entry.Voted e -> out.int8(VOTED).varint(e.id()).int64(e.time());
      case Entry.Learned e -> MessageCodec.encode(e.decision(), out.int8(LEARNED).varint(e.id()));
      case Entry.Accepted e -> out.int8(ACCEPTED).varint(e.id()).varint(e.ballot()).int64(e.time());
      case Entry.Promised e -> out.int8(PROMISED).varint(e.id()).varint(e.ballot());
      case Entry.Reserved e -> out.int8(RESERVED).varint(e.end());
    }
  }

  /** Gives the bytes that are left to write. */
  static Decoder encodeAllButBatch(Entry.Seen seen, Encoder out) {
    return MessageCodec.encodeAllButBatch(seen.body(), out.int8(SEEN).varint(seen.id()));
  }

  public static Entry decode(int kind, Decoder in) {
    return switch (kind) {
      case SEEN -> new Entry.Seen(in.varint(), MessageCodec.body(in));
      case VOTED -> new Entry.Voted(in.varint(), in.int64());
      case PROMISED -> new Entry.Promised(in.varint(), in.varint());
      case ACCEPTED -> new Entry.Accepted(in.varint(), in.varint(), in.int64());
      case LEARNED -> new Entry.Learned(in.varint(), MessageCodec.decision(in));
      case RESERVED -> new Entry.Reserved(in.varint());
      default -> throw new MalformedException("an entry of kind " + kind);
    };
  }
}
