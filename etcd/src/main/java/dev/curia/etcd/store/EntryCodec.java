package dev.curia.etcd.store;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.curia.etcd.proto.Fact;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.MalformedException;
import dev.curia.replication.server.LiveCodec;
import java.util.ArrayDeque;
import java.util.List;

/** An entry as bytes: 0 and the fields of a change, or 1 and a {@code Fact}. */
public final class EntryCodec implements LiveCodec<Entry> {
  @Override
  public void encode(Entry entry, Encoder out) {
    switch (entry) {
      case Change change ->
          out.bool(false)
              .bytes(change.key())
              .varint(change.revision)
              .varint(change.serial)
              .varint(change.created)
              .varint(change.version)
              .varint(change.lease)
              .bytes(change.value);
      case Entry.Other(Fact fact) -> out.bool(true).bytes(fact.toByteArray());
    }
  }

  @Override
  public Entry decode(Decoder in) {
    if (!in.bool()) {
      return new Change(
          in.bytes(), in.varint(), in.varint(), in.varint(), in.varint(), in.varint(), in.bytes());
    }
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

  @Override
  public Pieces split(Entry entry) {
    Encoder out = new Encoder();
    encode(entry, out);
    return new ArrayDeque<>(List.of(out.toBytes()))::poll;
  }

  @Override
  public Assembly<Entry> assemble() {
    return new Assembly<>() {
      private byte[] only = {};

      @Override
      public void add(byte[] piece) {
        only = piece;
      }

      @Override
      public Entry finish() {
        return decode(new Decoder(only));
      }
    };
  }
}
