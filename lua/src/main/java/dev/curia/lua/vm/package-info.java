/** The virtual machine: values, operators, the dispatch loop, and the budget that they charge. */
@NullMarked
package dev.curia.lua.vm;

import org.jspecify.annotations.NullMarked;
