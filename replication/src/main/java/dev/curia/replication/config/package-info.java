/** Addresses, lists of members and TLS files, as people give them. */
@NullMarked
package dev.curia.replication.config;

import org.jspecify.annotations.NullMarked;
