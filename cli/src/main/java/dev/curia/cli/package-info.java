/** The {@code curia} command. */
@NullMarked
package dev.curia.cli;

import org.jspecify.annotations.NullMarked;
