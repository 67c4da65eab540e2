/** The ordering protocol of one epoch. It has no I/O, threads or clocks. */
@NullMarked
package dev.curia.replication.caesar;

import org.jspecify.annotations.NullMarked;
