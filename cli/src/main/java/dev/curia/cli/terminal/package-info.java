/** Tables and progress bars. */
@NullMarked
package dev.curia.cli.terminal;

import org.jspecify.annotations.NullMarked;
