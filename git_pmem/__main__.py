"""The entry point. Start-up is nearly our whole cost, so what agents wait for skips click."""

import gc
import os
import sys


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8":
        # Arguments and file names are UTF-8 whatever the locale, and only a restart changes that.
        restart = [sys.executable, "-X", "utf8", "-P", "-m", "git_pmem", *sys.argv[1:]]
        os.execv(sys.executable, restart)

    gc.set_threshold(100_000)  # or it would run many times during the imports alone
    from git_pmem.cli.dispatch import dispatch

    status = dispatch(sys.argv[1:])
    sys.stderr.flush()
    os._exit(status)  # all is written and closed; tearing down modules would only add to the wait


if __name__ == "__main__":
    main()
