/** Users, roles, and who may use which keys. */
@NullMarked
package dev.curia.etcd.auth;

import org.jspecify.annotations.NullMarked;
