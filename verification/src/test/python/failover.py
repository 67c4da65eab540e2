"""Increments a counter until it is killed, and tells FailoverIT of errors and pauses."""

import time

import redis
from replicas import REPLICAS

KEY = "redis-py"
master = redis.Sentinel(REPLICAS, socket_timeout=2).master_for("orders")
last, since = master.incr(KEY), time.monotonic()
while True:
    try:
        value = master.incr(KEY)
        if value != last + 1:
            print("repeat", KEY, flush=True)
        if time.monotonic() - since > 0.05:
            print("pause", KEY, round(1000 * (time.monotonic() - since)), flush=True)
        last, since = value, time.monotonic()
    except redis.RedisError as error:
        print("error", KEY, error, flush=True)
    time.sleep(0.005)
