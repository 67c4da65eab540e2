"""What the workers of test_queues.py run."""

from celery import Celery
from replicas import REPLICAS


def url(replica, database):
    return "redis://%s:%d/%d" % (*REPLICAS[replica], database)


def celery_at(replica):
    return Celery("tasks", broker=url(replica, 2), backend=url(replica, 3))


app = celery_at(1)


@app.task(name="add")
def add(x, y):
    return x + y


@app.task(name="total")
def total(numbers):
    return sum(numbers)


def double(x):
    return 2 * x
