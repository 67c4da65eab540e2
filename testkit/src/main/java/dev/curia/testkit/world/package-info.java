/** Simulated time, chance and disks, which Curia's own simulator uses too. */
@NullMarked
package dev.curia.testkit.world;

import org.jspecify.annotations.NullMarked;
