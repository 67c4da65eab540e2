package dev.curia.redis.data;

import dev.curia.replication.machine.Key;

/** A set of strings. */
public final class SetValue extends MemberTable<Member> {
  /** Returns whether the name is new. */
  public boolean add(Key name) {
    boolean absent = find(name) == null;
    if (absent) {
      append(new Member(name.toBytes()));
    }
    return absent;
  }

  @Override
  void removed(Member member) {}

  @Override
  public String type() {
    return "set";
  }

  @Override
  public Value copy() {
    SetValue copy = new SetValue();
    for (int i = 0; i < size(); i++) {
      copy.append(new Member(get(i).name()));
    }
    return copy;
  }
}
