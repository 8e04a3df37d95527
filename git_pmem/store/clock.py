"""The time, in UTC."""

import time


def today() -> str:
    return time.strftime("%Y-%m-%d", time.gmtime())


def now() -> str:
    return timestamp(time.time())


def timestamp(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))
