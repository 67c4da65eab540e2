/**
 * Redis's Lua scripting on LuaJ's compiler and virtual machine.
 *
 * <p>A run depends only on the script, its arguments, its seed and the replies to its commands.
 * LuaJ implements Lua 5.2 and counts nothing, so this package adds what replicas need: Lua 5.1's
 * behaviour, tables with a fixed order, and libraries that charge their work to a budget.
 */
@NullMarked
package dev.curia.redis.lua;

import org.jspecify.annotations.NullMarked;
