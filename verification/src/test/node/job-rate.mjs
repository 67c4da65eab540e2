// Prints how many BullMQ jobs a second are added and run, through the loopback port that it is given.
import { Queue, Worker } from 'bullmq';

const ADDERS = 32;
const [warmUpSeconds, seconds] = [20, 5];
const connection = { host: '127.0.0.1', port: Number(process.argv[2]) };
const queue = new Queue('rate', { connection, defaultJobOptions: { removeOnComplete: true } });

// Each job that ends adds the next, so that the queue stays short.
let done = 0;
new Worker('rate', async () => {}, { connection, concurrency: ADDERS }).on('completed', () => {
  done++;
  queue.add('job', { done });
});
await Promise.all(Array.from({ length: 2 * ADDERS }, () => queue.add('job', {})));

setTimeout(() => {
  const before = done;
  setTimeout(() => {
    console.log(Math.round((done - before) / seconds));
    process.exit(0);
  }, seconds * 1000);
}, warmUpSeconds * 1000);
