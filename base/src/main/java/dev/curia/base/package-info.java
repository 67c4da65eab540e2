/** What Curia's modules share. */
@NullMarked
package dev.curia.base;

import org.jspecify.annotations.NullMarked;
