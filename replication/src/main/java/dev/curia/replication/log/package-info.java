/** The write-ahead log, and the storage that it is written to. */
@NullMarked
package dev.curia.replication.log;

import org.jspecify.annotations.NullMarked;
