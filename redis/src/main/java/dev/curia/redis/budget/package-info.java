/** The one account to which all of a request's work and memory is charged. */
@NullMarked
package dev.curia.redis.budget;

import org.jspecify.annotations.NullMarked;
