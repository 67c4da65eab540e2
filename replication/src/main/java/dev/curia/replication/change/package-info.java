/** What a {@link dev.curia.replication.Listener} is told. */
@NullMarked
package dev.curia.replication.change;

import org.jspecify.annotations.NullMarked;
