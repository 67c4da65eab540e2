/** Internal: what locks, agreements and plain values keep in a register. No I/O. */
@NullMarked
package dev.curia.diskpaxos.table;

import org.jspecify.annotations.NullMarked;
