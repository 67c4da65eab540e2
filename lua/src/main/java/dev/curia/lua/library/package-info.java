/** Lua's standard library, and Redis's additions to it. */
@NullMarked
package dev.curia.lua.library;

import org.jspecify.annotations.NullMarked;
