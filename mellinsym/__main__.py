"""``python -m mellinsym``."""

from mellinsym.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
