package dev.curia.lua.vm;

import dev.curia.lua.host.Account;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;

/**
 * The limits of one run, and its call stack. Every charge depends on the script's own actions
 * alone, so a limit strikes at the same instruction on every replica.
 *
 * <p>A step is one instruction, or library work that takes about as long. Steps and memory are
 * passed on to the {@link Account} of the request, which the script shares with its commands.
 */
public final class ScriptBudget {
  public static final long MAX_STEPS = 25_000_000;
  static final long MAX_BYTES = 64 << 20;
  static final int MAX_CALLS = 200;

  /** A unit of depth takes up to 700 bytes of Java's stack, so the limit is about half of that. */
  public static final int CALL_DEPTH = 4;

  public static final int NESTING_DEPTH = 1;
  public static final int OBJECT_BYTES = 64;

  private static final int BYTES_COPIED_PER_STEP = 32;
  private static final int BYTES_SCANNED_PER_STEP = 4;

  /** Steps are passed on so many at a time. */
  private static final int STEPS_PER_CHARGE = 256;

  /** Java takes as long to unwind one call as to run this many instructions. */
  public static final int UNWIND_STEPS = 1000;

  private static final int FIRST_ID = 0x1000;

  public CallFrame frame = new CallFrame(null, null, CallFrame.EMPTY);
  private long stepsLeft = MAX_STEPS;
  private long bytes;
  private long unseenBytes;
  private long byteLimit = MAX_BYTES;
  private long ownLimit = MAX_BYTES;
  private Account shared = Account.UNLIMITED;
  private long stepsAtCharge = MAX_STEPS;
  private long chargeBelow;

  private int depth;
  private int lastId;

  /** Starts a run. The bytes of its keys and arguments are free. */
  public void start(long inputBytes, Account ofRequest) {
    shared.holdForScript(0);
    shared = ofRequest;

    frame = new CallFrame(null, null, CallFrame.EMPTY);
    stepsLeft = MAX_STEPS + inputBytes / BYTES_COPIED_PER_STEP;
    bytes = 0;
    unseenBytes = 0;
    // Garbage may add a quarter, and the commands need some too.
    ownLimit = Math.min(MAX_BYTES, shared.assuredBytes() / 5 * 3);
    byteLimit = ownLimit + inputBytes;
    stepsAtCharge = stepsLeft;
    chargeBelow = stepsLeft - STEPS_PER_CHARGE;
    depth = 0;
    lastId = FIRST_ID;
  }

  /** Stands in for the address of a table or a function. */
  int newId() {
    return ++lastId;
  }

  public long stepsUsed() {
    return MAX_STEPS - stepsLeft;
  }

  public void spend(long steps) {
    stepsLeft -= steps;
    if (stepsLeft < chargeBelow) {
      charge();
    }
  }

  private void charge() {
    if (stepsLeft < 0) {
      throw abort("ERR Script exceeded the limit of " + MAX_STEPS + " steps");
    }
    chargeShared(this::passOn);
    chargeBelow = Math.max(0, stepsLeft - STEPS_PER_CHARGE);
  }

  private static void chargeShared(Runnable charge) {
    try {
      charge.run();
    } catch (RuntimeException over) {
      throw new HostFailure(over);
    }
  }

  private void passOn() {
    long steps = stepsAtCharge - Math.max(0, stepsLeft);
    stepsAtCharge -= steps;
    shared.spendSteps(steps);
  }

  /** Ends a run, and throws if it has passed the budget of its request. */
  public void finish() {
    chargeShared(this::passOn);
  }

  /** Charges for looking at bytes one by one. */
  public void scan(long count) {
    spend(count / BYTES_SCANNED_PER_STEP);
  }

  /** Charges for copying or comparing bytes in bulk. */
  public void copy(long count) {
    spend(count / BYTES_COPIED_PER_STEP);
  }

  /** Charges for memory before it is taken. */
  public void allocate(long count) {
    bytes += count;
    if (count > byteLimit || bytes > byteLimit + ownLimit / 4 || count > shared.freeBytes()) {
      bytes = count + unseenBytes + new HeapMeter(this).liveBytes();
      shared.holdForScript(bytes);
      if (bytes > byteLimit) {
        throw abort("ERR Script exceeded the limit of " + ownLimit + " bytes of memory");
      }
      chargeShared(shared::checkMemory);
    }
    shared.holdForScript(bytes);
    frame.allocatedBytes += count;
    copy(count);
  }

  /** Charges for memory that the census cannot see, and so counts to the end of the run. */
  public void allocateForGood(long count) {
    allocate(count);
    frame.allocatedBytes -= count;
    unseenBytes += count;
  }

  public long bytesInUse() {
    return bytes;
  }

  public LuaString string(byte[] source, int from, int to) {
    allocate(OBJECT_BYTES + (long) to - from);
    spend(2 + Math.min(to - from, 32) / BYTES_SCANNED_PER_STEP);
    return LuaString.valueUsing(Arrays.copyOfRange(source, from, to));
  }

  public LuaString string(String text) {
    allocate(OBJECT_BYTES + (long) text.length());
    spend(8 + text.length() / 16);
    return Strings.of(text);
  }

  /** Charges for recursion in Java. Whoever catches an error restores the depth. */
  public void descend(int amount) {
    depth += amount;
    if (depth > MAX_CALLS * CALL_DEPTH) {
      throw abort(
          "ERR Script exceeded the limit of " + MAX_CALLS + " nested calls: stack overflow");
    }
  }

  public void ascend(int amount) {
    depth -= amount;
  }

  public int depth() {
    return depth;
  }

  CallFrame enter(@Nullable Closure closure, LuaValue[] arguments) {
    descend(CALL_DEPTH);
    frame = new CallFrame(frame, closure, arguments);
    return frame;
  }

  void leave() {
    ascend(CALL_DEPTH);
    frame = Objects.requireNonNull(frame.caller);
  }

  /** Returns to the call that caught an error. */
  public void unwind(CallFrame catcher, int catcherDepth) {
    long levels = 1L + (depth - catcherDepth) / CALL_DEPTH;
    frame = catcher;
    depth = catcherDepth;
    spend(levels * UNWIND_STEPS);
  }

  /** An error of the language, which names the line if Lua code is running. */
  Failure error(String message) {
    return error(frame, message);
  }

  /** An error that starts with this frame's line, if it has one. */
  public Failure error(@Nullable CallFrame at, String message) {
    String position = at == null ? "" : at.position();
    return raise(string(position.isEmpty() ? message : position + ": " + message));
  }

  public Failure raise(LuaValue value) {
    return new Failure(value, position(), true);
  }

  public Failure abort(String reply) {
    return new Failure(Strings.of(reply), position(), false);
  }

  private String position() {
    CallFrame innermost = frame;
    while (innermost.closure == null && innermost.caller != null) {
      innermost = innermost.caller;
    }
    return innermost.position();
  }
}
