/** Hooks for a server that is tuned for speed. An ordinary state machine needs none of them. */
@NullMarked
package dev.curia.replication.server;

import org.jspecify.annotations.NullMarked;
