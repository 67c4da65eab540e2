"""Increments a counter until it is killed, for SentinelIT to watch."""

import logging
import time

import redis
from replicas import REPLICAS

master = redis.Sentinel(REPLICAS).master_for("curia")
while True:
    try:
        master.incr("redis-py")
    except redis.RedisError as error:
        logging.warning(error)
    time.sleep(0.05)
