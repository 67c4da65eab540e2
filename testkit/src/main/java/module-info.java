/** A cluster in one thread, for testing a state machine. */
module dev.curia.testkit {
  requires dev.curia.base;
  requires org.slf4j;
  requires transitive dev.curia.replication;

  exports dev.curia.testkit;
}
