/** A certificate authority for one cluster. */
@NullMarked
package dev.curia.cli.certs;

import org.jspecify.annotations.NullMarked;
