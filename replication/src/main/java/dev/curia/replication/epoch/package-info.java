/** The life cycle of a replica, and its instance of the protocol in the present epoch. */
@NullMarked
package dev.curia.replication.epoch;

import org.jspecify.annotations.NullMarked;
