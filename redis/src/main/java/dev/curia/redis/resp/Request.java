package dev.curia.redis.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.curia.redis.budget.Budget;
import dev.curia.replication.machine.Encoder;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * A view of one request's arguments where they lie, the command's name first. It is reused for
 * request after request, so that parsing allocates nothing.
 *
 * <p>Parsing resumes where it stopped, which keeps a request that arrives in many pieces linear.
 */
public final class Request {
  /** The most bytes in one argument. */
  public static final int MAX_ARGUMENT_BYTES = 32 << 20;

  /** The most bytes in one request, where the heap allows it. */
  public static final int MAX_BYTES = MAX_ARGUMENT_BYTES + (64 << 10);

  /** The most arguments in one request. */
  public static final int MAX_ARGUMENTS = 1 << 21;

  private static final byte[] NO_BYTES = {};
  private static final int INCOMPLETE = -1;
  private static final int MAX_LENGTH_DIGITS = 18;
  private static final int USUAL_ARGUMENTS = 8;
  private static final int KEPT_ARGUMENTS = 1024;

  /** The index of an argument takes this much, while it grows. */
  private static final int ARGUMENT_BYTES = 16;

  private final Budget budget;
  private int maxBytes = MAX_BYTES;
  private byte[] array = NO_BYTES;
  private int base;

  // Relative to base, because the caller may move an incomplete request within its buffer.
  private int[] starts = new int[USUAL_ARGUMENTS];
  private int[] lengths = new int[USUAL_ARGUMENTS];
  private int parsedBytes;

  private int count;
  private int wantedCount;
  private int knownBytes;
  private boolean partial;
  private long headerValue;

  /** A view whose use is charged to nobody. */
  public Request() {
    this(Budget.NONE);
  }

  /** A view whose costly conversions are charged to the budget. */
  public Request(Budget budget) {
    this.budget = budget;
  }

  /** The request with these arguments. */
  public static Request of(List<byte[]> arguments) {
    return of(arguments, MAX_BYTES, Budget.NONE);
  }

  /** The request with these arguments. Throws {@link ProtocolException} if it is too long. */
  public static Request of(List<byte[]> arguments, int maxBytes, Budget budget) {
    long bytes = ARGUMENT_BYTES;
    for (byte[] argument : arguments) {
      bytes += argument.length + ARGUMENT_BYTES;
    }
    // Once as it is written, and once whole.
    budget.borrow(2 * bytes);
    Reply writer = new Reply();
    writer.array(arguments.size());
    arguments.forEach(writer::bulk);
    Request request = new Request(budget);
    request.limitTo(maxBytes);
    request.parse(writer.toBytes(), 0, writer.size());
    return request;
  }

  /** Lowers the limit on the bytes of a request, and that on its arguments in proportion. */
  public void limitTo(int bytes) {
    maxBytes = bytes;
  }

  /** Lets go of the array, and of a long index. */
  public void release() {
    array = NO_BYTES;
    count = 0;
    shrink();
  }

  private void shrink() {
    if (starts.length > KEPT_ARGUMENTS) {
      starts = new int[USUAL_ARGUMENTS];
      lengths = new int[USUAL_ARGUMENTS];
    }
  }

  /** The memory that the index of the arguments holds. */
  public int capacity() {
    return 2 * Integer.BYTES * starts.length;
  }

  /** How many bytes an incomplete request is known to have at least. */
  public int knownBytes() {
    return partial ? knownBytes : 0;
  }

  /**
   * Parses the array of bulk strings that starts with the {@code *} at {@code from}.
   *
   * @return whether it is complete; if not, call again with the same bytes and more
   * @throws ProtocolException if no further bytes could make it a request
   */
  public boolean parse(byte[] bytes, int from, int end) {
    array = bytes;
    base = from;
    if (!partial && !parseCount(end)) {
      return false;
    }
    int position = from + parsedBytes;
    while (count < wantedCount) {
      int next = parseArgument(position, end);
      if (next == INCOMPLETE) {
        parsedBytes = position - from;
        partial = true;
        return false;
      }
      position = next;
    }
    parsedBytes = position - from;
    partial = false;
    return true;
  }

  private boolean parseCount(int end) {
    int position = parseHeader(base, end, "invalid multibulk length");
    if (position == INCOMPLETE) {
      return false;
    }
    if (headerValue > Math.min(MAX_ARGUMENTS, maxBytes / ARGUMENT_BYTES)) {
      throw new ProtocolException("invalid multibulk length");
    }
    shrink();
    wantedCount = (int) Math.max(headerValue, 0);
    count = 0;
    parsedBytes = position - base;
    return true;
  }

  private int parseArgument(int position, int end) {
    if (position >= end) {
      return INCOMPLETE;
    }
    if (array[position] != '$') {
      throw new ProtocolException("expected '$', got '" + (char) (array[position] & 0xFF) + "'");
    }
    int start = parseHeader(position, end, "invalid bulk length");
    if (start == INCOMPLETE) {
      return INCOMPLETE;
    }
    if (headerValue < 0) {
      throw new ProtocolException("invalid bulk length");
    }
    if (headerValue > MAX_ARGUMENT_BYTES || start - base + headerValue + 2 > maxBytes) {
      throw new ProtocolException(
          "invalid bulk length: a request may have " + (maxBytes >> 20) + " MiB at most");
    }
    int length = (int) headerValue;
    knownBytes = start - base + length + 2;
    if (start + length + 2 > end) {
      return INCOMPLETE;
    }
    if (array[start + length] != '\r' || array[start + length + 1] != '\n') {
      throw new ProtocolException("a bulk string is longer than it says");
    }
    if (count == starts.length) {
      starts = Arrays.copyOf(starts, count * 2);
      lengths = Arrays.copyOf(lengths, count * 2);
    }
    starts[count] = start - base;
    lengths[count++] = length;
    return start + length + 2;
  }

  /** Reads the number in a line such as {@code $12}, and returns where the next line starts. */
  private int parseHeader(int position, int end, String problem) {
    boolean negative = position + 1 < end && array[position + 1] == '-';
    int first = position + (negative ? 2 : 1);
    int index = first;
    long value = 0;
    for (; index < end && array[index] != '\r'; index++) {
      int digit = array[index] - '0';
      if (digit < 0 || digit > 9 || index - first == MAX_LENGTH_DIGITS) {
        throw new ProtocolException(problem);
      }
      value = value * 10 + digit;
    }
    if (index + 1 >= end) {
      return INCOMPLETE;
    }
    if (index == first || array[index + 1] != '\n') {
      throw new ProtocolException(problem);
    }
    headerValue = negative ? -value : value;
    return index + 2;
  }

  /** The number of arguments, the command's name included. */
  public int count() {
    return count;
  }

  /** The array that holds the request. */
  public byte[] array() {
    return array;
  }

  /** The number of bytes in the whole encoded request. */
  public int encodedLength() {
    return parsedBytes;
  }

  /** Writes the whole encoded request. */
  public void copyTo(Encoder out) {
    out.raw(array, base, parsedBytes);
  }

  /** The same request, whose use is charged to nobody. */
  public Request uncharged() {
    Request view = new Request();
    view.limitTo(maxBytes);
    view.parse(array, base, base + parsedBytes);
    return view;
  }

  /** Where an argument starts in {@link #array}. */
  public int start(int index) {
    return base + starts[checked(index)];
  }

  public int length(int index) {
    return lengths[checked(index)];
  }

  /** An option that lacks its value is the usual way to ask past the end. */
  private int checked(int index) {
    if (index >= count) {
      throw ErrorReply.syntax();
    }
    return index;
  }

  /** A copy of an argument. */
  public byte[] bytes(int index) {
    int start = start(index);
    budget.copy(lengths[index]);
    return Arrays.copyOfRange(array, start, start + lengths[index]);
  }

  /** An argument with one character for each byte. */
  public String text(int index) {
    budget.borrow(length(index));
    return new String(array, start(index), lengths[index], ISO_8859_1);
  }

  /** The start of an argument, short enough to quote in an error. */
  public String excerpt(int index) {
    return new String(array, start(index), Math.min(lengths[index], 128), ISO_8859_1);
  }

  /** An argument that should be a keyword, in lower case. */
  public String word(int index) {
    return excerpt(index).toLowerCase(Locale.ROOT);
  }

  /** Whether an argument is this lower-case keyword, in any case. */
  public boolean is(int index, String keyword) {
    int start = start(index);
    if (lengths[index] != keyword.length()) {
      return false;
    }
    for (int i = 0; i < keyword.length(); i++) {
      int letter = array[start + i];
      if ((letter >= 'A' && letter <= 'Z' ? letter | 0x20 : letter) != keyword.charAt(i)) {
        return false;
      }
    }
    return true;
  }

  public long integer(int index) {
    return integer(index, Long.MIN_VALUE, Numbers.NOT_AN_INTEGER);
  }

  /** An integer of at least {@code min}, or else this error. */
  public long integer(int index, long min, String error) {
    long value = Numbers.parseLong(array, start(index), lengths[index], error);
    if (value < min) {
      throw new ErrorReply(error);
    }
    return value;
  }

  /** A count, which may be zero. */
  public long positive(int index) {
    return integer(index, 0, "ERR value is out of range, must be positive");
  }

  /** A term of a sum of floats. */
  public BigDecimal term(int index) {
    budget.spend(Numbers.parseCost(length(index)));
    return Numbers.parseTerm(array, start(index), lengths[index], Numbers.NOT_A_FLOAT);
  }

  /** An integer that can be negated. */
  public long signed(int index) {
    long value = integer(index);
    if (value == Long.MIN_VALUE) {
      throw outOfRange(-Long.MAX_VALUE, Long.MAX_VALUE);
    }
    return value;
  }

  public static ErrorReply outOfRange(long min, long max) {
    return new ErrorReply("ERR value is out of range, value must between " + min + " and " + max);
  }

  public double real(int index) {
    return real(index, Numbers.NOT_A_FLOAT);
  }

  public double real(int index, String error) {
    budget.spend(Numbers.parseCost(length(index)));
    return Numbers.parseDouble(array, start(index), lengths[index], error);
  }
}
