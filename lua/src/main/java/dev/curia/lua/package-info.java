/**
 * Redis's Lua 5.1. A run depends only on the script, its arguments, its seed and the replies to its
 * commands. Start at {@link dev.curia.lua.Lua}.
 */
@NullMarked
package dev.curia.lua;

import org.jspecify.annotations.NullMarked;
