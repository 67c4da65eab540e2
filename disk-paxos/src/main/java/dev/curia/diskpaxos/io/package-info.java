/** Internal: files, S3, threads and clocks. */
@NullMarked
package dev.curia.diskpaxos.io;

import org.jspecify.annotations.NullMarked;
