/** Watches, each a cursor over the history. Start at {@code Dispatcher}. */
@NullMarked
package dev.curia.etcd.watch;

import org.jspecify.annotations.NullMarked;
