/** What replicas send each other, and its bytes. */
@NullMarked
package dev.curia.replication.wire;

import org.jspecify.annotations.NullMarked;
