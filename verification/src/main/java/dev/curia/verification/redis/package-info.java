/** Random Redis commands, and a client that shows replies exactly as they were sent. */
@NullMarked
package dev.curia.verification.redis;

import org.jspecify.annotations.NullMarked;
