/** Prometheus metrics, liveness and readiness over HTTP. */
@NullMarked
package dev.curia.cli.metrics;

import org.jspecify.annotations.NullMarked;
