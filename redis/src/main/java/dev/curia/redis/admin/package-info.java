/** What a server tells its operators: status, digests and usage. */
@NullMarked
package dev.curia.redis.admin;

import org.jspecify.annotations.NullMarked;
