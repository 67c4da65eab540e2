/** Runs a node on real files and threads. */
@NullMarked
package dev.curia.replication.host;

import org.jspecify.annotations.NullMarked;
