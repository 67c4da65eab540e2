/** Internal: how one disk keeps a join that never goes down. It plans I/O and does none. */
@NullMarked
package dev.curia.diskpaxos.layout;

import org.jspecify.annotations.NullMarked;
