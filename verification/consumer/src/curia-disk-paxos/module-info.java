module consumer {
  requires dev.curia.diskpaxos;
}
