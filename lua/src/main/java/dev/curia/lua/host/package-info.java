/** What a script needs of the server that runs it. */
@NullMarked
package dev.curia.lua.host;

import org.jspecify.annotations.NullMarked;
