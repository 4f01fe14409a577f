"""``python -m mellinsym``."""

from mellinsym.cli import program

if __name__ == "__main__":
    raise SystemExit(program())
