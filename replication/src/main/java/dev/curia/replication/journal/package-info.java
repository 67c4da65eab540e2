/** Writes the protocol's entries to the log, and reads batches back. */
@NullMarked
package dev.curia.replication.journal;

import org.jspecify.annotations.NullMarked;
