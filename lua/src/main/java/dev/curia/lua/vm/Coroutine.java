package dev.curia.lua.vm;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/**
 * A coroutine, with no thread. As in Lua 5.1 it can yield only from Lua functions that called each
 * other directly, and all that those need to go on is in their frames. So a yield unwinds Java's
 * stack and keeps the frames.
 */
public final class Coroutine extends LuaValue {
  private static final int BYTES = 4 * ScriptBudget.OBJECT_BYTES;

  public final int id;
  private final Interpreter interpreter;
  private final Closure body;
  private State state = State.SUSPENDED;

  /** The innermost of its frames, from a yield to the next resume. */
  private @Nullable CallFrame top;

  /** The frame of the call that has resumed it. */
  private @Nullable CallFrame base;

  /** As {@code coroutine.status} names them. */
  public enum State {
    SUSPENDED,
    RUNNING,
    NORMAL,
    DEAD
  }

  private static final class Yield extends RuntimeException {
    private static final long serialVersionUID = 1;

    final transient Varargs values;

    Yield(Varargs values) {
      super(null, null, false, false);
      this.values = values;
    }
  }

  public Coroutine(Interpreter interpreter, Closure body) {
    interpreter.budget.allocate(BYTES);
    id = interpreter.budget.newId();
    this.interpreter = interpreter;
    this.body = body;
  }

  public State state() {
    return state;
  }

  /** Returns true and what it yields or returns, or false and its error. */
  public Varargs resume(Varargs arguments) {
    ScriptBudget budget = interpreter.budget;
    if (state != State.SUSPENDED) {
      return varargsOf(
          FALSE,
          budget.string("cannot resume " + state.name().toLowerCase(Locale.ROOT) + " coroutine"));
    }
    CallFrame frame = budget.frame;
    int depth = budget.depth();
    Coroutine resumer = interpreter.running;
    if (resumer != null) {
      resumer.state = State.NORMAL;
    }
    interpreter.running = this;
    state = State.RUNNING;
    base = frame;
    try {
      return varargsOf(
          body.flatten(
              varargsOf(TRUE, top == null ? body.invoke(arguments) : goOn(top, arguments))));
    } catch (Yield suspension) {
      budget.unwind(frame, depth);
      return varargsOf(body.flatten(varargsOf(TRUE, suspension.values)));
    } catch (Failure failure) {
      if (!failure.catchable) {
        throw failure;
      }
      budget.unwind(frame, depth);
      return varargsOf(FALSE, failure.value);
    } finally {
      state = top == null ? State.DEAD : State.SUSPENDED;
      base = null;
      interpreter.running = resumer;
      if (resumer != null) {
        resumer.state = State.RUNNING;
      }
    }
  }

  /** Puts the frames back on the stack, and finishes each with the results of the one inside it. */
  private Varargs goOn(CallFrame innermost, Varargs arguments) {
    ScriptBudget budget = interpreter.budget;
    top = null;
    CallFrame outermost = innermost;
    for (CallFrame frame = innermost; frame != null; frame = frame.caller) {
      budget.descend(ScriptBudget.CALL_DEPTH);
      outermost = frame;
    }
    outermost.caller = base;
    budget.frame = innermost;
    Varargs results = arguments;
    while (!budget.frame.equals(base)) {
      CallFrame frame = budget.frame;
      results =
          requireNonNull(frame.closure).leave(requireNonNull(frame.dispatch).goOn(results)).eval();
    }
    return results;
  }

  /** What the library function {@code yield} throws. */
  public static RuntimeException suspend(Arguments in) {
    Coroutine running = in.interpreter.running;
    List<CallFrame> frames = new ArrayList<>();
    CallFrame frame = in.budget.frame.caller;
    for (;
        running != null && frame != null && !frame.equals(running.base) && frame.isCalling();
        frame = frame.caller) {
      frames.add(frame);
    }
    if (running == null || frame == null || !frame.equals(running.base)) {
      return in.budget.error(null, "attempt to yield across metamethod/C-call boundary");
    }
    frames.forEach(one -> one.isSuspended = true);
    frames.getLast().caller = null;
    running.top = frames.getFirst();
    return new Yield(in.from(1));
  }

  void count(HeapMeter census) {
    census.add(BYTES);
    census.visit(body);
    census.visitStack(top);
  }

  @Override
  public int type() {
    return TTHREAD;
  }

  @Override
  public String typename() {
    return "thread";
  }
}
