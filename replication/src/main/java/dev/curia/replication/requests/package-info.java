/** This replica's own commands and reads, from their arrival to their answer. */
@NullMarked
package dev.curia.replication.requests;

import org.jspecify.annotations.NullMarked;
