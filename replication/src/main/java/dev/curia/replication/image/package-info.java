/** The whole state as a stream of chunks: to write, read or digest it. */
@NullMarked
package dev.curia.replication.image;

import org.jspecify.annotations.NullMarked;
