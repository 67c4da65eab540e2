/** The structures that values are made of. They know nothing of Redis or of the budget. */
@NullMarked
package dev.curia.redis.collection;

import org.jspecify.annotations.NullMarked;
