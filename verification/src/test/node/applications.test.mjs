// Job queues, socket.io and a client-side cache, with their two ends on different replicas.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { createAdapter } from '@socket.io/redis-adapter';
import Bull from 'bull';
import { FlowProducer, Queue, QueueEvents, Worker } from 'bullmq';
import { Redis } from 'ioredis';
import { createClient } from 'redis';
import { Server } from 'socket.io';
import { io } from 'socket.io-client';
import { replicas } from './replicas.mjs';

const [a, b, c] = replicas;

async function until(condition) {
  while (!(await condition())) await sleep(10);
}

function closedAfter(t, resource) {
  t.after(() => resource.close());
  return resource;
}

test('BullMQ delays, retries and reports jobs', async (t) => {
  const queue = closedAfter(t, new Queue('mail', { connection: a }));
  const events = closedAfter(t, new QueueEvents('mail', { connection: c }));
  await events.waitUntilReady();
  const work = async (job) => {
    if (job.attemptsMade < job.data.failures) throw new Error('not yet');
    await job.updateProgress(50);
    return job.attemptsMade;
  };
  closedAfter(t, new Worker('mail', work, { connection: b }));

  const late = await queue.add('late', { failures: 0 }, { delay: 300, priority: 2 });
  const flaky = await queue.add('flaky', { failures: 2 }, { attempts: 3, backoff: { type: 'fixed', delay: 50 } });
  const doomed = await queue.add('doomed', { failures: 9 }, { attempts: 2 });
  await assert.rejects(doomed.waitUntilFinished(events), /not yet/);
  assert.equal(await flaky.waitUntilFinished(events), 2);
  assert.equal(await late.waitUntilFinished(events), 0);
  const done = await queue.getJob(late.id);
  assert.ok(done.processedOn >= done.timestamp + 300);
  assert.deepEqual(await queue.getJobCounts('completed', 'failed'), { completed: 2, failed: 1 });
});

test('BullMQ runs a flow from its leaves', async (t) => {
  const events = closedAfter(t, new QueueEvents('sums', { connection: c }));
  await events.waitUntilReady();
  const sum = async (job) => Object.values(await job.getChildrenValues()).reduce((x, y) => x + y);
  closedAfter(t, new Worker('sums', sum, { connection: b }));
  closedAfter(t, new Worker('squares', async (job) => job.data.n ** 2, { connection: c }));
  const children = [1, 2, 3].map((n) => ({ name: 'square', queueName: 'squares', data: { n } }));
  const flow = await closedAfter(t, new FlowProducer({ connection: a })).add({ name: 'sum', queueName: 'sums', children });
  assert.equal(await flow.job.waitUntilFinished(events), 14);
});

test('Bull runs a delayed job in database 1', async (t) => {
  const [producer, consumer] = [a, b].map((at) => closedAfter(t, new Bull('video', `redis://${at.host}:${at.port}/1`)));
  consumer.process(async (job) => job.data.n + 1);
  const job = await producer.add({ n: 41 }, { delay: 100 });
  assert.equal(await job.finished(), 42);
});

test("socket.io sees and reaches another server's sockets", async (t) => {
  const [near, far] = [a, b].map((at) => {
    const clients = [new Redis(at), new Redis(at)];
    const server = new Server(createServer().listen(0, '127.0.0.1'), { adapter: createAdapter(...clients) });
    t.after(() => server.close().then(() => Promise.all(clients.map((client) => client.quit()))));
    return { server, ready: Promise.all([once(server.httpServer, 'listening'), clients[1].ping()]) };
  });
  await Promise.all([near.ready, far.ready]);
  const socket = io(`http://127.0.0.1:${far.server.httpServer.address().port}`, { transports: ['websocket'] });
  await once(socket, 'connect');
  assert.deepEqual((await near.server.fetchSockets()).map((one) => one.id), [socket.id]);
  near.server.emit('news', 'hello');
  assert.deepEqual(await once(socket, 'news'), ['hello']);
  socket.close();
});

test("node-redis's cache serves reads, until a write at another replica", async (t) => {
  const cached = closedAfter(t, await createClient({ socket: a, RESP: 3, clientSideCache: {} }).connect());
  const writer = closedAfter(t, await createClient({ socket: b }).connect());
  await writer.set('mode', 'old');
  assert.deepEqual([await cached.get('mode'), await cached.get('mode')], ['old', 'old']);
  assert.equal(cached.clientSideCache.stats().hitCount, 1);
  await writer.set('mode', 'new');
  await until(async () => (await cached.get('mode')) === 'new');
});
