/** The table of all commands, and the scripts that call into it. */
@NullMarked
package dev.curia.redis.command.table;

import org.jspecify.annotations.NullMarked;
