/** Founds a cluster, changes its members, and asks the witness. */
@NullMarked
package dev.curia.replication.members;

import org.jspecify.annotations.NullMarked;
