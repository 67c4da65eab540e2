/** How commands reach a replica's client port. */
@NullMarked
package dev.curia.cli.client;

import org.jspecify.annotations.NullMarked;
