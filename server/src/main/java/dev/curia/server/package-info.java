/** What the servers for Redis's and etcd's clients have in common. */
@NullMarked
package dev.curia.server;

import org.jspecify.annotations.NullMarked;
