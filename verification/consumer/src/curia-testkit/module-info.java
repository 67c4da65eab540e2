module consumer {
  requires dev.curia.testkit;

  opens consumer to dev.curia.replication;
}
