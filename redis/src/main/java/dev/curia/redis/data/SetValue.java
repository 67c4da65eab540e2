package dev.curia.redis.data;

import dev.curia.replication.machine.Key;

/** A set of strings. */
public final class SetValue extends MemberTable<Member> {
  SetValue(Changes changes) {
    super(changes);
  }

  /** Returns whether the name is new. */
  public boolean add(Key name) {
    boolean absent = find(name) == null;
    if (absent) {
      append(new Member(name.toBytes()));
    }
    return absent;
  }

  @Override
  public String type() {
    return "set";
  }

  @Override
  Value copy(Changes into) {
    SetValue copy = new SetValue(into);
    for (int i = 0; i < size(); i++) {
      copy.append(new Member(get(i).name()));
    }
    return copy;
  }
}
