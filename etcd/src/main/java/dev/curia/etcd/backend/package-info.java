/**
 * The replica as the services use it: commands, reads and logins, with failures as etcd's errors.
 */
@NullMarked
package dev.curia.etcd.backend;

import org.jspecify.annotations.NullMarked;
