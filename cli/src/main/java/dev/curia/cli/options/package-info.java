/** Where options and secrets come from. */
@NullMarked
package dev.curia.cli.options;

import org.jspecify.annotations.NullMarked;
