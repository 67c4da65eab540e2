/** Checks a script's text, and has LuaJ compile it. */
@NullMarked
package dev.curia.lua.compiler;

import org.jspecify.annotations.NullMarked;
