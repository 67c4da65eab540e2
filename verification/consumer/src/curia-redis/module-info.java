module consumer {
  requires dev.curia.redis;
}
