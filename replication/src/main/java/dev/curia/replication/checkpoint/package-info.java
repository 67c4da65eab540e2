/** The files that hold the state: when they are written, and how one is sent to a peer. */
@NullMarked
package dev.curia.replication.checkpoint;

import org.jspecify.annotations.NullMarked;
