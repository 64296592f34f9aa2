"""The `quadrop` command."""

import signal
import sys

from quadrop import _native


def main() -> None:
    # Python's own handler would never get to run, and the command has its own.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.main(["quadrop", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
