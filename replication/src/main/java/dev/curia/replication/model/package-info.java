/** The values that all parts of a replica share: epochs, members, batches, limits and settings. */
@NullMarked
package dev.curia.replication.model;

import org.jspecify.annotations.NullMarked;
