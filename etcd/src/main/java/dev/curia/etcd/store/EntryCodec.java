package dev.curia.etcd.store;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.curia.etcd.proto.Fact;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.MalformedException;
import dev.curia.replication.server.LiveCodec;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.List;

/** An entry as bytes: each change of a block behind a 0, or else a 1 and a {@code Fact}. */
public final class EntryCodec implements LiveCodec<Entry> {
  @Override
  public void encode(Entry entry, Encoder out) {
    switch (entry) {
      case Block block -> block.changes().forEach(change -> encode(change, out));
      case Entry.Other(Fact fact) -> out.bool(true).bytes(fact.toByteArray());
    }
  }

  private static Encoder encode(Change change, Encoder out) {
    out.bool(false).bytes(change.key()).varint(change.revision).varint(change.serial);
    return out.varint(change.created)
        .varint(change.version)
        .varint(change.lease)
        .bytes(change.value);
  }

  @Override
  public Entry decode(Decoder in) {
    return decode(in, new Block());
  }

  /** Gives the block with the changes added, or else the fact. */
  private static Entry decode(Decoder in, Block block) {
    while (in.remaining() > 0) {
      if (in.bool()) {
        return decodeFact(in);
      }
      block.add(
          new Change(
              in.bytes(),
              in.varint(),
              in.varint(),
              in.varint(),
              in.varint(),
              in.varint(),
              in.bytes()));
    }
    return block;
  }

  private static Entry decodeFact(Decoder in) {
    try {
      return new Entry.Other(Fact.parseFrom(in.bytes()));
    } catch (InvalidProtocolBufferException e) {
      throw new MalformedException(String.valueOf(e.getMessage()));
    }
  }

  @Override
  public long heapBytes(Entry entry) {
    return entry.heapBytes();
  }

  /** A piece for each change. */
  @Override
  public Pieces split(Entry entry) {
    if (entry instanceof Block block) {
      Iterator<Change> rest = List.copyOf(block.changes()).iterator();
      return () -> rest.hasNext() ? encode(rest.next(), new Encoder()).toBytes() : null;
    }
    Encoder out = new Encoder();
    encode(entry, out);
    return new ArrayDeque<>(List.of(out.toBytes()))::poll;
  }

  @Override
  public Assembly<Entry> assemble() {
    return new Assembly<>() {
      private final Block block = new Block();
      private Entry whole = block;

      @Override
      public void add(byte[] piece) {
        whole = decode(new Decoder(piece), block);
      }

      @Override
      public Entry finish() {
        return whole;
      }
    };
  }
}
