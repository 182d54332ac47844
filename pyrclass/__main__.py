"""`python -m pyrclass`."""

from pyrclass.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
