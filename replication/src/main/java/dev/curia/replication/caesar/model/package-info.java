/** The protocol's values: ids, deps, footprints, messages and log entries. */
@NullMarked
package dev.curia.replication.caesar.model;

import org.jspecify.annotations.NullMarked;
