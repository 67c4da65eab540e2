package dev.curia.etcd.service;

import java.time.Duration;

/** How much history a replica keeps when it compacts by itself. */
public sealed interface Retention {
  /** Only clients compact. */
  record Everything() implements Retention {}

  /** So many of the latest revisions. */
  record Revisions(long count) implements Retention {}

  /** The revisions that were current at any time in this span. */
  record Age(Duration span) implements Retention {}
}
