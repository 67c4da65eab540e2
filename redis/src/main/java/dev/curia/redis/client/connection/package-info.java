/** What belongs to one connection: its pipeline, transaction, login and output. */
@NullMarked
package dev.curia.redis.client.connection;

import org.jspecify.annotations.NullMarked;
