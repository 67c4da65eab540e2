// Increments a counter through each client until it is killed, for SentinelIT to watch.
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { createSentinel } from 'redis';
import { replicas } from './replicas.mjs';

async function count(redis, key) {
  for (;;) {
    await redis.incr(key).catch(console.error);
    await sleep(50);
  }
}

const ioredis = new Redis({ name: 'curia', sentinels: replicas }).on('error', console.error);
const nodeRedis = createSentinel({ name: 'curia', sentinelRootNodes: replicas }).on('error', console.error);
await nodeRedis.connect();
await Promise.all([count(ioredis, 'ioredis'), count(nodeRedis, 'node-redis')]);
