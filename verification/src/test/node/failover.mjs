// Increments a counter through each client until it is killed, and tells FailoverIT of errors and pauses.
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { createSentinel } from 'redis';
import { replicas } from './replicas.mjs';

async function count(key, redis) {
  let last = await redis.incr(key);
  for (let since = Date.now(); ; await sleep(5)) {
    try {
      const value = await redis.incr(key);
      if (value !== last + 1) console.log(`repeat ${key}`);
      if (Date.now() - since > 50) console.log(`pause ${key} ${Date.now() - since}`);
      [last, since] = [value, Date.now()];
    } catch (error) {
      console.log(`error ${key} ${error}`);
    }
  }
}

const quiet = (client) => client.on('error', () => {});
const sentinel = { name: 'orders', sentinels: replicas };
await Promise.all([
  count('ioredis', quiet(new Redis(sentinel))),
  count('ioredis-detector', quiet(new Redis({ ...sentinel, failoverDetector: true }))),
  count('node-redis', await quiet(createSentinel({ name: 'orders', sentinelRootNodes: replicas })).connect()),
  // One for each replica, since the balancer takes them in turn.
  ...[0, 1, 2].map((i) => count(`haproxy-${i}`, quiet(new Redis(`redis://${process.env.CURIA_LISTEN}`)))),
]);
