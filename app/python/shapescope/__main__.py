"""The `shapescope` command, which hands the process over to the program."""

import os
import signal
import subprocess
import sys

from ._calls import PROGRAM


def main() -> None:
    if sys.platform == "win32":
        # No process can take another's place there. Ctrl+C is the program's to answer.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call([PROGRAM, *sys.argv[1:]], stdin=sys.stdin, stdout=sys.stdout, stderr=sys.stderr))
    # Python ignores this signal, and the program would inherit that: `shapescope shapes ... | head` would complain.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(PROGRAM, ["shapescope", *sys.argv[1:]])


if __name__ == "__main__":
    main()
