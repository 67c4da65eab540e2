/** Internal: Disk Synod, and the register that is a chain of its instances. No I/O. */
@NullMarked
package dev.curia.diskpaxos.synod;

import org.jspecify.annotations.NullMarked;
