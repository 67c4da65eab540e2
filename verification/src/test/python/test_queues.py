"""RQ and Celery, with their producers and workers on different replicas."""

import os
import subprocess
import sys
import unittest
from datetime import timedelta

import celery
import redis
import rq
import tasks

PATIENCE_SECONDS = 60


class QueuesTest(unittest.TestCase):
    def start(self, *command):
        worker = subprocess.Popen([sys.executable, "-B", "-m", *command], cwd=os.path.dirname(__file__))
        self.addCleanup(worker.wait)
        self.addCleanup(worker.terminate)

    def test_rq_runs_dependent_and_scheduled_jobs(self):
        queue = rq.Queue(connection=redis.Redis.from_url(tasks.url(0, 0)))
        first = queue.enqueue(tasks.double, 1)
        second = queue.enqueue(tasks.double, 2, depends_on=first)
        late = queue.enqueue_in(timedelta(seconds=1), tasks.double, 3)
        self.start("rq.cli", "worker", "--with-scheduler", "--url", tasks.url(1, 0))
        results = [job.latest_result(timeout=PATIENCE_SECONDS).return_value for job in (first, second, late)]
        self.assertEqual(results, [2, 4, 6])

    def test_celery_runs_a_chord_and_answers_a_ping(self):
        self.start("celery", "-A", "tasks", "worker", "--pool", "solo")
        app = tasks.celery_at(0)
        parts = [app.signature("add", (i, i)) for i in range(5)]
        self.assertEqual(celery.chord(parts, app=app)(app.signature("total")).get(PATIENCE_SECONDS), 20)
        self.assertEqual(len(app.control.ping(timeout=PATIENCE_SECONDS, limit=1)), 1)


unittest.main()
