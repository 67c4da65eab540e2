package dev.curia.redis.rdb;

import static dev.curia.redis.rdb.RdbInput.require;

import dev.curia.redis.budget.Budget;
import dev.curia.redis.budget.Cost;
import dev.curia.redis.budget.Scratch;
import dev.curia.redis.data.StreamValue;
import dev.curia.redis.stream.ConsumerGroup;
import dev.curia.redis.stream.Delivery;
import dev.curia.redis.stream.GroupConsumer;
import dev.curia.redis.stream.StreamEntry;
import dev.curia.redis.stream.StreamId;
import dev.curia.redis.stream.StreamState;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.Key;
import dev.curia.replication.machine.MalformedException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A stream in an RDB. Its entries come in nodes. Each is a listpack that starts with the fields of
 * its first entry, which later ones may share, and gives ids relative to the node's own.
 */
final class StreamCodec {
  private static final int DELETED = 1;
  private static final int SAME_FIELDS = 2;
  private static final int ID_BYTES = 16;
  private static final int NODE_ENTRIES = 100;
  private static final int NODE_BYTES = 4096;

  private final RdbInput in;
  private final int type;
  private final StreamValue stream;

  private StreamCodec(RdbInput in, int type, StreamValue stream) {
    this.in = in;
    this.type = type;
    this.stream = stream;
  }

  /** Fills an empty stream. */
  static void read(RdbInput in, int type, StreamValue stream) {
    new StreamCodec(in, type, stream).read();
  }

  private void read() {
    for (long nodes = in.count(); nodes > 0; nodes--) {
      byte[] id = in.string();
      require(id.length == ID_BYTES, "a node of a stream has no id");
      readNode(StreamId.decode(new Decoder(id)), Packed.listpack(in));
    }
    long length = in.count();
    StreamId last = id();
    require(!stream.state().lastId().isAfter(last), "a stream has an entry past its last id");
    if (type == Types.STREAM_1) {
      stream.update(stream.state().withCounts(last, StreamId.MIN, length));
    } else {
      // The first id follows from the entries.
      id();
      stream.update(stream.state().withCounts(last, id(), in.count()));
    }
    for (long groups = in.count(); groups > 0; groups--) {
      readGroup();
    }
    if (type >= Types.STREAM_4) {
      skipProducers();
    }
  }

  private StreamId id() {
    return new StreamId(in.length(), in.length());
  }

  private StreamId rawId() {
    return StreamId.decode(new Decoder(in.raw(ID_BYTES)));
  }

  private void readNode(StreamId base, Packed node) {
    node.next();
    node.next();
    List<byte[]> fields = Scratch.list(in.budget);
    for (long left = node.nextNumber(); left > 0; left--) {
      fields.add(node.next());
    }
    node.next();
    while (node.hasNext()) {
      long flags = node.nextNumber();
      StreamId id =
          new StreamId(base.millis() + node.nextNumber(), base.sequence() + node.nextNumber());
      boolean hasSameFields = (flags & SAME_FIELDS) != 0;
      List<byte[]> words = Scratch.list(in.budget);
      for (long i = 0, count = hasSameFields ? fields.size() : node.nextNumber(); i < count; i++) {
        words.add(hasSameFields ? fields.get((int) i) : node.next());
        in.budget.borrow(words.getLast().length);
        words.add(node.next());
      }
      node.next();
      if ((flags & DELETED) == 0) {
        require(
            id.isAfter(stream.state().lastId()) && !words.isEmpty(),
            "a stream has an entry that is empty or out of order");
        stream.update(stream.state().adding(StreamEntry.of(id, words)));
      }
    }
  }

  private Key name() {
    byte[] name = in.string();
    require(
        name.length <= ConsumerGroup.MAX_NAME_BYTES, "the name of a group or consumer is too long");
    return Key.wrap(name);
  }

  private void readGroup() {
    Key name = name();
    StreamId last = id();
    require(stream.find(stream.state().groups(), name) == null, "a stream has a group twice");
    ConsumerGroup group =
        new ConsumerGroup(
            name, last, type == Types.STREAM_1 ? stream.state().countUpTo(last) : in.length());
    Map<StreamId, Delivery> unowned = Scratch.map(in.budget);
    Key nobody = Key.of("");
    for (long left = in.count(); left > 0; left--) {
      Delivery delivery = new Delivery(rawId(), nobody, in.littleEndian(Long.BYTES), in.length());
      unowned.put(delivery.key(), delivery);
    }
    for (long left = in.count(); left > 0; left--) {
      Key consumer = name();
      long seenMillis = in.littleEndian(Long.BYTES);
      require(group.consumers().find(consumer) == null, "a group has a consumer twice");
      group =
          group.with(
              new GroupConsumer(
                  consumer,
                  seenMillis,
                  type >= Types.STREAM_3 ? in.littleEndian(Long.BYTES) : seenMillis));
      stream.update(group);
      group = withDeliveries(group, consumer, unowned);
    }
    if (type >= Types.STREAM_5) {
      // Entries that their consumer has given back have none there. Here they need one.
      group =
          unowned.isEmpty() || group.consumers().find(nobody) != null
              ? group
              : group.with(new GroupConsumer(nobody, 0, -1));
      group = withDeliveries(group, nobody, unowned);
    }
    require(unowned.isEmpty(), "a pending entry has no consumer");
    stream.update(group);
  }

  private ConsumerGroup withDeliveries(
      ConsumerGroup before, Key consumer, Map<StreamId, Delivery> unowned) {
    ConsumerGroup group = before;
    for (long left = in.count(); left > 0; left--) {
      Delivery delivery = unowned.remove(rawId());
      if (delivery == null) {
        throw new MalformedException("a consumer has an entry that is not pending");
      }
      group = group.delivering(delivery.key(), consumer, delivery.millis(), delivery.count());
      stream.update(group);
    }
    return group;
  }

  /** What Redis 8.6 keeps for some minutes to notice an XADD that is sent twice. */
  private void skipProducers() {
    id();
    for (long producers = in.count(); producers > 0; producers--) {
      in.string();
      for (long entries = in.count(); entries > 0; entries--) {
        in.string();
        id();
      }
    }
    id();
  }

  /** Writes {@link Types#STREAM_3}. */
  static void write(StreamValue stream, RdbOutput out, Budget budget) {
    StreamState state = stream.state();
    List<Integer> ends = Scratch.list(budget);
    long bytes = 0;
    for (int rank = 0, entries = 1; rank < stream.size(); rank++, entries++) {
      bytes += stream.at(state.entries(), rank).words().remaining();
      if (entries == NODE_ENTRIES || bytes >= NODE_BYTES || rank == stream.size() - 1) {
        ends.add(rank + 1);
        entries = 0;
        bytes = 0;
      }
    }
    out.length(ends.size());
    for (int node = 0; node < ends.size(); node++) {
      writeNode(stream, node == 0 ? 0 : ends.get(node - 1), ends.get(node), out, budget);
    }
    out.length(stream.size());
    Stream.of(state.lastId(), state.firstId(), state.maxDeletedId())
        .forEach(id -> out.length(id.millis()).length(id.sequence()));
    out.length(state.entriesAdded()).length(state.groups().size());
    for (int rank = 0; rank < state.groups().size(); rank++) {
      writeGroup(stream, stream.at(state.groups(), rank), out);
    }
  }

  /** Redis expects a node to name at least one field, but no entry need share it. */
  private static void writeNode(
      StreamValue stream, int from, int to, RdbOutput out, Budget budget) {
    StreamId base = stream.at(stream.state().entries(), from).key();
    Listpack node = new Listpack().add(to - from).add(0).add(1).add(new byte[0], 0, 0).add(0);
    for (int rank = from; rank < to; rank++) {
      StreamEntry entry = stream.at(stream.state().entries(), rank);
      Decoder words = entry.words();
      int count = words.count();
      budget.borrow(2L * words.remaining() + 4L * count);
      budget.spend((long) Cost.ELEMENT * count);
      node.add(0)
          .add(entry.key().millis() - base.millis())
          .add(entry.key().sequence() - base.sequence())
          .add(count / 2);
      for (int i = 0; i < count; i++) {
        int length = words.count();
        node.add(words.array(), words.skip(length), length);
      }
      node.add(count + 4L);
    }
    node.writeTo(out.string(raw(base)));
  }

  private static byte[] raw(StreamId id) {
    return id.encode(new Encoder(ID_BYTES)).array();
  }

  private static void writeGroup(StreamValue stream, ConsumerGroup group, RdbOutput out) {
    out.string(group.key().toBytes())
        .length(group.lastId().millis())
        .length(group.lastId().sequence());
    out.length(group.entriesRead()).length(group.pending().size());
    for (int rank = 0; rank < group.pending().size(); rank++) {
      Delivery delivery = stream.at(group.pending(), rank);
      out.raw(raw(delivery.key()), ID_BYTES)
          .littleEndian(delivery.millis(), Long.BYTES)
          .length(delivery.count());
    }
    out.length(group.consumers().size());
    for (int rank = 0; rank < group.consumers().size(); rank++) {
      GroupConsumer consumer = stream.at(group.consumers(), rank);
      out.string(consumer.key().toBytes()).littleEndian(consumer.seenMillis(), Long.BYTES);
      out.littleEndian(consumer.activeMillis(), Long.BYTES).length(consumer.pending().size());
      for (int i = 0; i < consumer.pending().size(); i++) {
        out.raw(raw(stream.at(consumer.pending(), i)), ID_BYTES);
      }
    }
  }
}
