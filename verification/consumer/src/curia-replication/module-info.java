module consumer {
  requires dev.curia.replication;
}
