/** What a replicated program is written against: its state machine, keys and codecs. */
@NullMarked
package dev.curia.replication.machine;

import org.jspecify.annotations.NullMarked;
