/** Checks that what clients saw is strictly serializable, for simulated and real clusters alike. */
@NullMarked
package dev.curia.verification.history;

import org.jspecify.annotations.NullMarked;
