package dev.curia.replication.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curia.replication.host.FileVolume;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@ValueSource(ints = {1, 2})
class LogTest {
  private static final int SALT = 7;
  private static final int SEGMENT_BYTES = 512;
  private static final int SECTOR_BYTES = 128;

  @Parameter int version;
  @TempDir Path directory;
  FileVolume volume;
  final Random random = new Random(1);
  final List<String> written = new ArrayList<>();
  final List<Group> groups = new ArrayList<>();

  @BeforeEach
  void create() throws IOException {
    volume = FileVolume.lock(directory);
    LogFiles.create(volume);
  }

  @AfterEach
  void close() throws IOException {
    volume.close();
  }

  @Test
  void groupsComeBackInOrderAcrossSegmentsAndRestarts() throws IOException {
    for (int incarnation = 0; incarnation < 5; incarnation++) {
      append(0, 20);
    }
    assertThat(read(0)).isEqualTo(written);
    assertThat(volume.list()).hasSizeGreaterThan(10);
  }

  @Test
  void aTailTornAtAnyOffsetIsCutAndWrittenOver() throws IOException {
    append(0, 2);
    byte[] noted = Files.readAllBytes(directory.resolve(SyncedEnd.FILE));
    append(0, 1);
    Group last = groups.get(2);
    Path file = fileOf(last);
    byte[] whole = Files.readAllBytes(file);
    int start = (int) Positions.offset(last.position);
    for (int end = start; end < start + Group.HEADER_BYTES + written.get(2).length(); end++) {
      Files.write(file, Arrays.copyOf(whole, end));
      Files.write(directory.resolve(SyncedEnd.FILE), noted);
      assertThat(read(0)).isEqualTo(written.subList(0, 2));
      append(0, 1);
      assertThat(read(0)).containsExactly(written.get(0), written.get(1), written.remove(3));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void damageToAnyByteIsNamed(boolean endIsNoted) throws IOException {
    append(0, 20);
    if (!endIsNoted) {
      volume.delete(SyncedEnd.FILE);
    }
    for (int index = 0; index < groups.size() - (endIsNoted ? 0 : 1); index++) {
      Group group = groups.get(index);
      Path file = fileOf(group);
      byte[] whole = Files.readAllBytes(file);
      int start = (int) Positions.offset(group.position);
      for (int at = 0; at < Group.HEADER_BYTES + written.get(index).length(); at++) {
        byte[] damaged = whole.clone();
        damaged[start + at] ^= (byte) (1 << random.nextInt(8));
        Files.write(file, damaged);
        assertThatThrownBy(() -> read(0))
            .isInstanceOf(DamageException.class)
            .hasMessageContaining(
                file
                    + " is damaged at offset "
                    + (start == 0 ? 0 : Positions.offset(endOf(index - 1))));
      }
      Files.write(file, whole);
    }
  }

  @Test
  void aLastSegmentThatIsEmptiedOrMissingIsDamage() throws IOException {
    append(0, 30);
    Path last = fileOf(groups.get(29));
    Files.write(last, new byte[0]);
    assertThatThrownBy(() -> read(0)).hasMessageContaining(last + " is damaged at offset 0");
    Files.delete(last);
    assertThatThrownBy(() -> read(0))
        .hasMessageContainingAll(last.toString(), "the file is missing");
  }

  @Test
  void fromVersionTwoNoGroupSharesASectorWithAnEarlierOne() throws IOException {
    append(0, 3);
    version = 2;
    append(0, 20);
    for (int index = 3; index < groups.size(); index++) {
      assertThat(groups.get(index).position / SECTOR_BYTES)
          .isGreaterThan((endOf(index - 1) - 1) / SECTOR_BYTES);
    }
    assertThat(read(0)).isEqualTo(written);
  }

  @Test
  void aMissingSegmentIsDamage() throws IOException {
    append(0, 30);
    volume.delete(Positions.fileName(1));
    assertThatThrownBy(() -> read(0)).hasMessageContaining("the file is missing");
  }

  @Test
  void aReusedFileShowsNothingOfItsPast() throws IOException {
    append(0, 30);
    long kept = Positions.segment(groups.get(29).position);
    try (LogFiles files = new LogFiles(volume, SALT, SEGMENT_BYTES)) {
      assertThat(files.releaseBefore(kept)).isEmpty();
    }
    List<String> before = read(kept);
    written.clear();
    append(kept, 15);
    assertThat(read(kept)).isEqualTo(Stream.concat(before.stream(), written.stream()).toList());
  }

  @Test
  void anyBytesGiveAPrefixOrACleanError() throws IOException {
    append(0, 4);
    volume.delete(SyncedEnd.FILE);
    Path file = fileOf(groups.get(0));
    byte[] whole = Files.readAllBytes(file);
    for (int round = 0; round < 2_000; round++) {
      byte[] mangled = Arrays.copyOf(whole, random.nextInt(2 * whole.length) + 1);
      for (int changes = random.nextInt(20); changes > 0; changes--) {
        mangled[random.nextInt(mangled.length)] = (byte) random.nextInt();
      }
      Files.write(file, mangled);
      try {
        List<String> found = read(0);
        assertThat(found).isEqualTo(written.subList(0, found.size()));
      } catch (DamageException e) {
        assertThat(e).hasMessageContaining(file.toString());
      }
    }
  }

  private void append(long firstSegment, int count) throws IOException {
    LogReader.Tail tail =
        new LogReader(volume, SALT, SECTOR_BYTES, (entries, base) -> {}).read(firstSegment);
    LogBuffer buffer = new LogBuffer(tail, version, SEGMENT_BYTES, SECTOR_BYTES);
    try (LogFiles files = new LogFiles(volume, SALT, SEGMENT_BYTES)) {
      for (int i = 0; i < count; i++) {
        String text = Long.toString(random.nextLong()).repeat(1 + random.nextInt(3));
        buffer.out().raw(text.getBytes(UTF_8), 0, text.length());
        Group group = buffer.seal();
        files.write(group);
        groups.add(group);
        written.add(text);
      }
    }
  }

  private List<String> read(long firstSegment) throws IOException {
    List<String> found = new ArrayList<>();
    new LogReader(
            volume,
            SALT,
            SECTOR_BYTES,
            (entries, base) -> found.add(new String(entries.rest(), UTF_8)))
        .read(firstSegment);
    return found;
  }

  private long endOf(int index) {
    return Group.aligned(
        groups.get(index).position + Group.HEADER_BYTES + written.get(index).length());
  }

  private Path fileOf(Group group) {
    return directory.resolve(Positions.fileName(Positions.segment(group.position)));
  }
}
