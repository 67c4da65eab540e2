"""redis-py, with one contender at each replica."""

import unittest
from concurrent.futures import ThreadPoolExecutor

import redis
from replicas import REPLICAS

ROUNDS = 20
LEASE_SECONDS = 600

clients = [redis.Redis(host, port) for host, port in REPLICAS]


class RedisPyTest(unittest.TestCase):
    def assert_no_lost_update(self, key, increment):
        def contend(client):
            for _ in range(ROUNDS):
                increment(client, key)

        clients[0].set(key, 0)
        with ThreadPoolExecutor(len(clients)) as threads:
            list(threads.map(contend, clients))
        self.assertEqual(int(clients[0].get(key)), len(clients) * ROUNDS)

    def test_lock_keeps_contenders_apart(self):
        def increment(client, key):
            with client.lock("py:lock", timeout=LEASE_SECONDS, sleep=0.01) as lock:
                count = int(client.get(key))
                lock.extend(1)
                client.set(key, count + 1)

        self.assert_no_lost_update("py:locked", increment)

    def test_transactions_abort_on_a_conflict(self):
        def increment(client, key):
            def attempt(pipeline):
                count = int(pipeline.get(key))
                pipeline.multi()
                pipeline.set(key, count + 1)

            client.transaction(attempt, key)

        self.assert_no_lost_update("py:watched", increment)

    def test_an_abandoned_lock_passes_to_another_replica(self):
        abandoned = clients[0].lock("py:abandoned", timeout=0.1)
        self.assertTrue(abandoned.acquire())
        self.assertTrue(clients[1].lock("py:abandoned", timeout=LEASE_SECONDS).acquire())
        self.assertRaises(redis.exceptions.LockNotOwnedError, abandoned.release)


if __name__ == "__main__":
    unittest.main()
