/** Users and their rules, as Redis's ACL has them. It knows commands only by name and category. */
@NullMarked
package dev.curia.redis.acl;

import org.jspecify.annotations.NullMarked;
