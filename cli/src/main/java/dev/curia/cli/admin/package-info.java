/** The commands that look after a cluster. */
@NullMarked
package dev.curia.cli.admin;

import org.jspecify.annotations.NullMarked;
