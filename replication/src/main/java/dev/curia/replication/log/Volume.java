package dev.curia.replication.log;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/**
 * One flat directory. Calls block. A write survives a crash only after its file's sync; a new,
 * renamed or deleted name only after {@link #syncDirectory}.
 */
public interface Volume {
  /** The folder, within the directory, of the files that were set aside. */
  String ASIDE = "set-aside";

  /** The names of the files, in any order. */
  List<String> list() throws IOException;

  /** Opens a file, and makes it if it is missing. It stays usable after a rename or a delete. */
  File open(String name) throws IOException;

  /** Renames in one step, replacing any file of the new name. */
  void rename(String from, String to) throws IOException;

  /** Deletes the file if it is there. */
  void delete(String name) throws IOException;

  /** Moves the file, durably, into {@link #ASIDE}, where only a person will look at it. */
  void setAside(String name) throws IOException;

  /** Deletes, durably, all that was set aside. */
  void clearAside() throws IOException;

  /** Makes the present names durable. */
  void syncDirectory() throws IOException;

  /** The file's path, for messages. The empty name is the directory. */
  String path(String name);

  /** An open file. */
  interface File extends Closeable {
    /** The length in bytes. */
    long size() throws IOException;

    /** Reads exactly these bytes, or throws. */
    void read(long position, byte[] into, int offset, int length) throws IOException;

    /** Writes all these bytes. */
    void write(long position, byte[] from, int offset, int length) throws IOException;

    /** Makes all earlier writes durable. */
    void sync() throws IOException;
  }
}
