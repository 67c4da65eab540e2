/** Measures Curia and its peers, and writes the figures into the performance page. */
@NullMarked
package dev.curia.verification.performance;

import org.jspecify.annotations.NullMarked;
