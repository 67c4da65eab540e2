/**
 * Consensus and locks through shared disks or S3. Start at {@link dev.curia.diskpaxos.DiskStore}.
 */
@NullMarked
package dev.curia.diskpaxos;

import org.jspecify.annotations.NullMarked;
