/** What one replica has noted of its clients' commands. */
@NullMarked
package dev.curia.redis.client.report;

import org.jspecify.annotations.NullMarked;
