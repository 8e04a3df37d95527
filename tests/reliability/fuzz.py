"""Mutation fuzzing of our parsers: python -m tests.reliability.fuzz TARGET SECONDS

It reports any exception but our own, and any input whose time grows faster than its size.
"""

import os
import random
import sys
import tempfile
import time
import traceback
from contextlib import suppress

from git_pmem.errors import PmemError
from tests.reliability.fuzz_targets import TARGETS
from tests.reliability.mutator import Mutator
from tests.support import Folder


def seconds_for(target, seed, pump=1):
    with tempfile.TemporaryDirectory() as scratch:
        started = time.process_time()
        with suppress(PmemError):
            target(Folder(scratch), Mutator(seed, pump))
        return time.process_time() - started


def main(name, seconds):
    target, deadline, runs, faults = TARGETS[name], time.monotonic() + seconds, 0, set()
    while time.monotonic() < deadline:
        seed, runs = random.randrange(10**9), runs + 1
        try:
            seconds_for(target, seed)
            small = seconds_for(target, seed, 2000) if runs % 3 == 0 else 0
            if small > 0.03 and (large := seconds_for(target, seed, 8000)) > max(9 * small, 0.5):
                print(
                    f"seed {seed}: {small:.2f} s, and {large:.2f} s at four times the size",
                    flush=True,
                )
                faults.add(seed)
        except Exception as error:
            if (place := str(traceback.extract_tb(error.__traceback__)[-1])) not in faults:
                faults.add(place)
                print(f"seed {seed}: {traceback.format_exc(limit=-3)}", flush=True)
    print(f"{name}: {runs:,} inputs, {len(faults)} faults")
    return bool(faults)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        places = ("XDG_STATE_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "PMEM_HOME")
        os.environ.update({name: f"{home}/{name}" for name in places}, HOME=home)
        sys.exit(main(sys.argv[1], float(sys.argv[2])))
