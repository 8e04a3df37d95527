"""The entry point. Start-up is nearly our whole cost, so what agents wait for skips click."""

import gc
import os
import sys


def main() -> int:
    if sys.getfilesystemencoding() != "utf-8":
        # Arguments and file names are UTF-8 whatever the locale, and only a restart changes that.
        restart = [sys.executable, "-X", "utf8", "-P", "-m", "git_pmem", *sys.argv[1:]]
        os.execv(sys.executable, restart)

    # Collecting garbage during imports, and once more at exit, takes a tenth of a short run.
    gc.set_threshold(100_000)
    from git_pmem.cli.dispatch import dispatch

    status = dispatch(sys.argv[1:])
    gc.freeze()
    return status


if __name__ == "__main__":
    sys.exit(main())
