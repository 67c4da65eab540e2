package dev.curia.etcd.migration;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;

/**
 * Writes a database of bbolt, the store under etcd, for which Java has no library. It is a B+ tree
 * of pages in little-endian order, written from the leaves up. Pages 0 and 1 say where the root is.
 */
@SuppressWarnings("ByteBufferBackingArray") // Every buffer is allocated here.
final class BoltFile {
  private static final int PAGE_BYTES = 4096;
  private static final int HEADER_BYTES = 16;
  private static final int ELEMENT_BYTES = 16;
  private static final int BRANCH = 1;
  private static final int LEAF = 2;
  private static final int META = 4;
  private static final int FREELIST = 16;
  private static final int MAGIC = 0xED0CDAED;
  private static final int FORMAT = 2;
  private static final int FREELIST_PAGE = 2;

  /** It stands for a key and its value, or in a branch for a child and its first key. */
  @SuppressWarnings("ArrayRecordComponent")
  record Element(byte[] key, byte[] value, long child) {
    Element(byte[] key, byte[] value) {
      this(key, value, 0);
    }

    int size() {
      return ELEMENT_BYTES + key.length + value.length;
    }
  }

  private final List<ByteBuffer> pages = new ArrayList<>();
  private final List<Element> buckets = new ArrayList<>();
  private long nextPage = FREELIST_PAGE + 1;

  /** Buckets must be added in the order of their names, each with its keys in order. */
  void addBucket(String name, Iterator<Element> elements) {
    buckets.add(
        new Element(name.getBytes(UTF_8), buffer(16).putLong(tree(elements, false)).array()));
  }

  void writeTo(OutputStream out) throws IOException {
    long root = tree(buckets.iterator(), true);
    out.write(meta(0, root).array());
    out.write(meta(1, root).array());
    out.write(page(FREELIST_PAGE, FREELIST, 0, 1).array());
    for (ByteBuffer page : pages) {
      out.write(page.array());
    }
  }

  /** Gives the root's page. */
  private long tree(Iterator<Element> elements, boolean ofBuckets) {
    List<Element> level = level(elements, LEAF, ofBuckets);
    while (level.size() > 1) {
      level = level(level.iterator(), BRANCH, false);
    }
    return level.getFirst().child();
  }

  private List<Element> level(Iterator<Element> elements, int kind, boolean ofBuckets) {
    List<Element> parents = new ArrayList<>();
    List<Element> group = new ArrayList<>();
    int size = HEADER_BYTES;
    while (elements.hasNext()) {
      Element next = elements.next();
      // bbolt takes a branch with one child for damage, so the last element never starts a page.
      if (size + next.size() > PAGE_BYTES && group.size() > 1 && elements.hasNext()) {
        parents.add(node(group, size, kind, ofBuckets));
        group.clear();
        size = HEADER_BYTES;
      }
      group.add(next);
      size += next.size();
    }
    parents.add(node(group, size, kind, ofBuckets));
    return parents;
  }

  private Element node(List<Element> group, int size, int kind, boolean ofBuckets) {
    long id = nextPage;
    nextPage += Math.ceilDiv(size, PAGE_BYTES);
    ByteBuffer page = page(id, kind, group.size(), Math.ceilDiv(size, PAGE_BYTES));
    int data = HEADER_BYTES + group.size() * ELEMENT_BYTES;
    for (Element element : group) {
      int offset = data - page.position();
      if (kind == LEAF) {
        page.putInt(ofBuckets ? 1 : 0)
            .putInt(offset)
            .putInt(element.key().length)
            .putInt(element.value().length);
      } else {
        page.putInt(offset).putInt(element.key().length).putLong(element.child());
      }
      page.put(data, element.key()).put(data + element.key().length, element.value());
      data += element.key().length + element.value().length;
    }
    pages.add(page);
    return new Element(group.isEmpty() ? new byte[0] : group.getFirst().key(), new byte[0], id);
  }

  /** The page's number is also that of its transaction. */
  private ByteBuffer meta(long id, long root) {
    ByteBuffer page =
        page(id, META, 0, 1).putInt(MAGIC).putInt(FORMAT).putInt(PAGE_BYTES).putInt(0);
    page.putLong(root).putLong(0).putLong(FREELIST_PAGE).putLong(nextPage).putLong(id);
    return page.putLong(fnv(Arrays.copyOfRange(page.array(), HEADER_BYTES, page.position())));
  }

  /** FNV-1a, which the JDK lacks. */
  private static long fnv(byte[] bytes) {
    long hash = 0xCBF29CE484222325L;
    for (byte next : bytes) {
      hash = (hash ^ (next & 0xFF)) * 0x100000001B3L;
    }
    return hash;
  }

  private static ByteBuffer page(long id, int kind, int count, int length) {
    return buffer(length * PAGE_BYTES)
        .putLong(id)
        .putShort((short) kind)
        .putShort((short) count)
        .putInt(length - 1);
  }

  private static ByteBuffer buffer(int bytes) {
    return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
