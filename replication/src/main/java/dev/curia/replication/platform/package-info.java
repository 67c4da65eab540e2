/** All that a replica sees of the world, which the host or a simulation supplies. */
@NullMarked
package dev.curia.replication.platform;

import org.jspecify.annotations.NullMarked;
