/** What is known of the other replicas, and the frames that wait for them. */
@NullMarked
package dev.curia.replication.peers;

import org.jspecify.annotations.NullMarked;
