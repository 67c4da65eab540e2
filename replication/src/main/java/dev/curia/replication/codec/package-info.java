/** Codecs that are made from types, with no code to write. */
@NullMarked
package dev.curia.replication.codec;

import org.jspecify.annotations.NullMarked;
