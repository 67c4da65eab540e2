package dev.curia.diskpaxos.io;

import static dev.curia.diskpaxos.layout.Frames.BLOCK_BYTES;
import static dev.curia.diskpaxos.table.Registers.firstBlock;
import static java.nio.file.StandardOpenOption.CREATE;

import dev.curia.diskpaxos.layout.Frames;
import dev.curia.diskpaxos.layout.Header;
import dev.curia.diskpaxos.layout.SeatedRegister;
import dev.curia.diskpaxos.layout.Step;
import dev.curia.diskpaxos.synod.Block;
import dev.curia.diskpaxos.table.Registers;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A file or block device. All I/O is direct, since a cache would hide other hosts' writes. */
final class FileDisk implements Disk {
  private static final long TOTAL_BYTES = (long) firstBlock(Registers.COUNT) * BLOCK_BYTES;
  private static final int SCAN_BLOCKS = 256;
  private static final int MAX_FORMAT_PASSES = 8;
  private static final ByteBuffer ZEROS = ByteBuffer.allocate(BLOCK_BYTES).asReadOnlyBuffer();
  private static final SecureRandom RANDOM = new SecureRandom();

  private final Path path;
  private ByteBuffer buffer = ByteBuffer.allocate(0);
  private @Nullable SeatedRegister[] registers = new SeatedRegister[Registers.COUNT];
  private long registersOfDisk;
  private @Nullable DirectFile file;

  FileDisk(Path path) {
    this.path = path;
  }

  @Override
  public int threads() {
    return 1;
  }

  @Override
  public Header open() throws IOException {
    if (reopen().size().bytes() == 0) {
      throw new IOException("blank");
    }
    return Header.decode(read(0, 1));
  }

  @Override
  public SeatedRegister register(long diskId, int register) {
    if (diskId != registersOfDisk) {
      registersOfDisk = diskId;
      registers = new SeatedRegister[Registers.COUNT];
    }
    SeatedRegister known = registers[register];
    if (known == null) {
      known =
          new SeatedRegister(
              diskId, Registers.seats(register), firstBlock(register), LocalHost::now, RANDOM);
      registers[register] = known;
    }
    return known;
  }

  @Override
  public Step perform(int register, Step step) throws IOException {
    if (step instanceof Step.Read read) {
      return read.then().apply(read(read.position(), read.count()));
    }
    Step.Write write = (Step.Write) step;
    write(write.position(), zeros(1).put(write.frame()).rewind());
    return write.then().get();
  }

  @Override
  public String checkFormattable(@Nullable UUID repairing) throws IOException {
    if (!Files.exists(path)) {
      Path directory = path.toAbsolutePath().resolveSibling(".");
      if (!Files.isDirectory(directory)) {
        throw new IOException("its directory does not exist");
      }

      return directory.toRealPath().resolve(path.getFileName()).toString();
    }
    long size = reopen().size().bytes();
    if (!Files.isRegularFile(path) && size < TOTAL_BYTES) {
      throw new IOException("too small: a disk needs " + TOTAL_BYTES + " bytes");
    }
    if (size >= BLOCK_BYTES && Header.isIntact(read(0, 1))) {
      if (!Header.decode(read(0, 1)).store().equals(repairing)) {
        throw new IOException("already belongs to a store");
      }
    } else {
      checkHoldsNoData(Math.min(size, TOTAL_BYTES), repairing != null);
    }
    return String.valueOf(Files.getAttribute(path, "fileKey"));
  }

  private void checkHoldsNoData(long size, boolean remainsAllowed) throws IOException {
    for (long start = 0; start < size; start += (long) SCAN_BLOCKS * BLOCK_BYTES) {
      ByteBuffer blocks = zeros(SCAN_BLOCKS);
      if (file().reader().move(blocks, start) < Math.min(size - start, blocks.limit())) {
        throw new IOException("short read");
      }
      for (int at = 0; at < blocks.limit() && start + at < size; at += BLOCK_BYTES) {
        boolean remains = remainsAllowed && Frames.isTagged(blocks, at);
        if (!remains && !blocks.slice(at, BLOCK_BYTES).equals(ZEROS)) {
          throw new IOException("holds data; delete or zero it first if that data is not needed");
        }
      }
    }
  }

  @Override
  public void format(Header header, Block initial) throws IOException {
    reopen(CREATE);
    write(0, zeros(1));
    // A process that was using the old format writes once more before it notices.
    for (int pass = 1; !formatRegisters(header.disk(), initial); pass++) {
      if (pass == MAX_FORMAT_PASSES) {
        throw new IOException("does not keep what is written to it, or is in other use");
      }
    }
    write(0, zeros(1).put(header.encode()).rewind());
    if (Files.isRegularFile(path)) {
      try (FileChannel directory = FileChannel.open(path.toRealPath().resolveSibling("."))) {
        directory.force(true);
      }
    }
  }

  /** Writes the registers that are not in their first state, and returns whether all were. */
  private boolean formatRegisters(long diskId, Block initial) throws IOException {
    boolean clean = true;
    for (int register = 0; register < Registers.COUNT; register++) {
      int first = firstBlock(register);
      int count = firstBlock(register + 1) - first;
      ByteBuffer wanted = ByteBuffer.allocate(count * BLOCK_BYTES);
      register(diskId, register).format(initial, wanted);
      boolean exists = file().size().bytes() >= (long) (first + count) * BLOCK_BYTES;
      if (!exists || !read(first, count).equals(wanted)) {
        write(first, blocks(count).put(wanted).rewind());
        clean = false;
      }
    }
    return clean;
  }

  @Override
  public void close() throws IOException {
    if (file != null) {
      file.channel().close();
      file = null;
    }
  }

  private DirectFile reopen(OpenOption... more) throws IOException {
    close();
    if (Files.isDirectory(path)) {
      throw new IOException("is a directory; name a file in it");
    }
    file = DirectFile.open(path, more);
    return file;
  }

  private DirectFile file() throws IOException {
    if (file == null) {
      throw new IOException("closed");
    }
    return file;
  }

  private ByteBuffer read(int position, int count) throws IOException {
    ByteBuffer blocks = blocks(count);
    if (file().reader().move(blocks, (long) position * BLOCK_BYTES) != blocks.limit()) {
      throw new IOException("truncated, or not a Curia disk");
    }
    return blocks.flip();
  }

  private void write(int position, ByteBuffer blocks) throws IOException {
    if (file().writer().move(blocks, (long) position * BLOCK_BYTES) != blocks.limit()) {
      throw new IOException("short write");
    }
  }

  private ByteBuffer zeros(int count) {
    ByteBuffer blocks = blocks(count);
    for (int i = 0; i < count; i++) {
      blocks.put(i * BLOCK_BYTES, ZEROS, 0, BLOCK_BYTES);
    }
    return blocks;
  }

  /** Direct and aligned, or the JDK would copy it through a cached buffer of its own. */
  private ByteBuffer blocks(int count) {
    if (buffer.capacity() < count * BLOCK_BYTES) {
      buffer = ByteBuffer.allocateDirect((count + 1) * BLOCK_BYTES).alignedSlice(BLOCK_BYTES);
    }
    return buffer.clear().limit(count * BLOCK_BYTES);
  }
}
