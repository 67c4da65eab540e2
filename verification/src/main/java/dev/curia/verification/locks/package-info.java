/** What scripts/bench-lock runs. */
@NullMarked
package dev.curia.verification.locks;

import org.jspecify.annotations.NullMarked;
