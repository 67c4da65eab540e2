/** The keyed state of one replica, in memory. */
@NullMarked
package dev.curia.replication.store;

import org.jspecify.annotations.NullMarked;
