/** Tests a state machine on a simulated cluster. Start at {@link dev.curia.testkit.TestCluster}. */
@NullMarked
package dev.curia.testkit;

import org.jspecify.annotations.NullMarked;
