package dev.curia.diskpaxos.table;

import dev.curia.diskpaxos.layout.SeatRules;
import dev.curia.diskpaxos.synod.Bytes;
import java.util.zip.CRC32C;

/** Which of a store's registers serves what. No kind of use can crowd out another. */
public final class Registers {
  public static final int FOR_LOCKS = 32;
  public static final int FOR_AGREEMENTS = 16;
  public static final int FOR_VALUES = 16;
  public static final int COUNT = FOR_LOCKS + FOR_AGREEMENTS + FOR_VALUES;

  /** Lock holders are the processes that get killed, so their registers have the most seats. */
  static final SeatRules LOCK_SEATS = SeatRules.standard(8);

  private static final SeatRules OTHER_SEATS = SeatRules.standard(2);
  private static final int MAX_LINE_BYTES = 200;

  private Registers() {}

  public static SeatRules seats(int register) {
    return register < FOR_LOCKS ? LOCK_SEATS : OTHER_SEATS;
  }

  /** Where a register starts on a file or device. Block 0 is the header. */
  public static int firstBlock(int register) {
    int locks = Math.min(register, FOR_LOCKS);
    return 1
        + locks * LOCK_SEATS.blocksPerRegister()
        + (register - locks) * OTHER_SEATS.blocksPerRegister();
  }

  public static int ofLock(Bytes name) {
    return hash(name, FOR_LOCKS);
  }

  public static int ofAgreement(Bytes name) {
    return FOR_LOCKS + hash(name, FOR_AGREEMENTS);
  }

  public static int ofValue(int number) {
    if (number < 0 || number >= FOR_VALUES) {
      throw new IllegalArgumentException(
          "registers are numbered 0 to " + (FOR_VALUES - 1) + ", not " + number);
    }
    return FOR_LOCKS + FOR_AGREEMENTS + number;
  }

  /** Checks and encodes the name of a lock or an agreement. */
  public static Bytes name(String text) {
    if (text.isBlank()) {
      throw new IllegalArgumentException("a name must not be blank");
    }
    return Bytes.utf8(line("a name", text));
  }

  /** Checks that a text is short, and fit to print. */
  public static String line(String what, String text) {
    if (Bytes.utf8(text).size() > MAX_LINE_BYTES) {
      throw new IllegalArgumentException(what + " may have at most " + MAX_LINE_BYTES + " bytes");
    }
    for (int i = 0; i < text.length(); i++) {
      if (Character.isISOControl(text.charAt(i))) {
        throw new IllegalArgumentException(what + " must not hold control characters");
      }
    }
    return text;
  }

  private static int hash(Bytes name, int buckets) {
    CRC32C crc = new CRC32C();
    crc.update(name.buffer());
    return (int) (crc.getValue() % buckets);
  }
}
