"""``python -m fshelpers`` is the command line, for where the ``fshelpers`` script is not on the path."""

from fshelpers.running.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
