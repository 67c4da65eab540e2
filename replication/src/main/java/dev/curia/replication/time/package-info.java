/** The real clocks. */
@NullMarked
package dev.curia.replication.time;

import org.jspecify.annotations.NullMarked;
