// ioredis, node-redis and redlock, with one contender at each replica.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { after, test } from 'node:test';
import { Redis } from 'ioredis';
import { createClient, WatchError } from 'redis';
import Redlock from 'redlock';
import { replicas } from './replicas.mjs';

const ROUNDS = 20;
const LEASE_MILLIS = 600_000;

const ioredis = replicas.map((address) => new Redis(address));
const nodeRedis = await Promise.all(replicas.map((socket) => createClient({ socket }).connect()));

after(() => Promise.all([...ioredis.map((each) => each.quit()), ...nodeRedis.map((each) => each.close())]));

/** Each client adds to a counter by reading and then writing, which loses updates if unguarded. */
async function assertNoLostUpdate(clients, key, increment) {
  await Promise.all(
    clients.map(async (client) => {
      for (let round = 0; round < ROUNDS; round++) {
        await increment(client, key);
      }
    }),
  );
  assert.equal(Number(await clients[0].get(key)), clients.length * ROUNDS);
}

test('redlock keeps contenders apart', () =>
  assertNoLostUpdate(ioredis, 'redlock:count', async (redis, key) => {
    const redlock = new Redlock([redis], { retryCount: -1, retryDelay: 10, retryJitter: 10 });
    const lock = await redlock.lock('redlock:lock', LEASE_MILLIS);
    const count = Number(await redis.get(key));
    await lock.extend(LEASE_MILLIS);
    await redis.set(key, count + 1);
    await lock.unlock();
  }));

test('ioredis runs a script atomically', () => {
  const lua = "redis.call('set', KEYS[1], (redis.call('get', KEYS[1]) or 0) + 1)";
  ioredis.forEach((redis) => redis.defineCommand('increment', { numberOfKeys: 1, lua }));
  return assertNoLostUpdate(ioredis, 'ioredis:count', (redis, key) => redis.increment(key));
});

test('ioredis hears a message from another replica', async (t) => {
  const subscriber = ioredis[0].duplicate();
  t.after(() => subscriber.disconnect());
  await subscriber.subscribe('ioredis:news');
  const heard = once(subscriber, 'message');
  await ioredis[1].publish('ioredis:news', 'hello');
  assert.deepEqual(await heard, ['ioredis:news', 'hello']);
});

test('node-redis transactions abort on a conflict', () =>
  assertNoLostUpdate(nodeRedis, 'node-redis:count', async (redis, key) => {
    for (;;) {
      await redis.watch(key);
      const count = Number(await redis.get(key));
      try {
        return await redis.multi().set(key, count + 1).exec();
      } catch (error) {
        assert(error instanceof WatchError, error);
      }
    }
  }));

test('node-redis shares a session between replicas', async () => {
  await nodeRedis[0].multi().hSet('session:1', { user: 'ada' }).expire('session:1', 600).exec();
  assert.deepEqual({ ...(await nodeRedis[1].hGetAll('session:1')) }, { user: 'ada' });
  assert((await nodeRedis[2].ttl('session:1')) > 0);
});

test('node-redis is woken by a push at another replica', async () => {
  const popped = nodeRedis[0].blPop('node-redis:jobs', 0);
  await nodeRedis[1].rPush('node-redis:jobs', 'job');
  assert.equal((await popped).element, 'job');
});
