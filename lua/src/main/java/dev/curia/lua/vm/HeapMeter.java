package dev.curia.lua.vm;

import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;

/**
 * Counts the bytes that a script can still reach, at fixed sizes that cover the JVM's own. It lets
 * a script make garbage freely, without asking the collector, whose answer differs by replica.
 */
public final class HeapMeter {
  /** A reference, and the number that it may box. */
  public static final int SLOT_BYTES = 32;

  /** LuaJ shares strings up to this length through a cache, so their identity is chance. */
  static final int MAX_SHARED_LENGTH = 32;

  private static final int STEPS_PER_OBJECT = 20;

  private final ScriptBudget budget;
  private final Set<LuaValue> seen = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Deque<LuaValue> pending = new ArrayDeque<>();
  private long bytes;

  HeapMeter(ScriptBudget budget) {
    this.budget = budget;
  }

  void visitStack(@Nullable CallFrame top) {
    for (CallFrame frame = top; frame != null; frame = frame.caller) {
      if (frame.closure == null) {
        bytes += frame.allocatedBytes;
      } else {
        visit(frame.closure);
      }
      visitAll(frame.arguments);
      visitAll(frame.registers);
      for (int i = frame.results.narg(); i > 0; i--) {
        visit(frame.results.arg(i));
      }
    }
  }

  long liveBytes() {
    visitStack(budget.frame);
    while (!pending.isEmpty()) {
      LuaValue next = pending.pop();
      if (next instanceof Table table) {
        table.count(this);
      } else if (next instanceof Routine routine) {
        routine.count(this);
      } else if (next instanceof Coroutine coroutine) {
        coroutine.count(this);
      }
    }
    return bytes;
  }

  void add(long count) {
    bytes += count;
  }

  void visitAll(LuaValue[] values) {
    bytes += (long) SLOT_BYTES * values.length;
    for (LuaValue value : values) {
      visit(value);
    }
  }

  void visit(@Nullable LuaValue value) {
    budget.spend(1);
    if (value instanceof LuaString string) {
      if (string.m_length <= MAX_SHARED_LENGTH || isNew(string)) {
        bytes += ScriptBudget.OBJECT_BYTES + string.m_length;
      }
    } else if ((value instanceof Table || value instanceof Routine || value instanceof Coroutine)
        && isNew(value)) {
      pending.push(value);
    }
  }

  private boolean isNew(LuaValue value) {
    boolean added = seen.add(value);
    budget.spend(added ? STEPS_PER_OBJECT : 2);
    return added;
  }
}
