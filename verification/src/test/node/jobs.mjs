// Adds BullMQ jobs and runs them, while JobsUnderKillsIT kills replicas. It ends once every job has run.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { Queue, Worker } from 'bullmq';
import { Redis } from 'ioredis';
import { replicas } from './replicas.mjs';

const JOBS = 10_000;
const connection = { name: 'curia', sentinels: replicas };
const quiet = (client) => client.on('error', (error) => console.log(String(error)));
const control = quiet(new Redis(connection));
const queue = quiet(new Queue('jobs', { connection }));

const ran = new Set();
// A job that was taken as its replica died is found stalled, and these make that quick.
const patience = { lockDuration: 3_000, stalledInterval: 1_000, maxStalledCount: 100 };
for (const at of [connection, ...replicas]) {
  quiet(new Worker('jobs', async (job) => void ran.add(job.data.n), { connection: at, concurrency: 8, ...patience }));
}

let allowed = 0;
for (let n = 0; n < JOBS; n += 10) {
  // The test holds the last jobs back until it has done its kills.
  while (n >= allowed) {
    allowed = Number(await control.get('allowed').catch(() => 0));
    await sleep(n >= allowed ? 10 : 0);
  }
  // A job is added again only if that failed. Its id then keeps it from being there twice.
  const add = (i) => queue.add('job', { n: n + i }, { jobId: `j${n + i}` }).catch(() => sleep(20).then(() => add(i)));
  await Promise.all(Array.from({ length: 10 }, (_, i) => add(i)));
}
while ((await queue.getCompletedCount()) < JOBS) await sleep(50);
assert.equal(ran.size, JOBS);
assert.deepEqual(await queue.getJobCounts('completed', 'failed'), { completed: JOBS, failed: 0 });
process.exit(0);
