/** What a data directory says of itself, and restoring or rebuilding one. */
@NullMarked
package dev.curia.replication.directory;

import org.jspecify.annotations.NullMarked;
