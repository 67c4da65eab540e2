/** The commands that run replicas. */
@NullMarked
package dev.curia.cli.server;

import org.jspecify.annotations.NullMarked;
