/** A load generator that measures a cluster. */
@NullMarked
package dev.curia.cli.bench;

import org.jspecify.annotations.NullMarked;
