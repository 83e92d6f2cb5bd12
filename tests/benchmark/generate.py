#!/usr/bin/env python3
"""Writes a synthetic input of any size. Prints its true peak, where the generator knows it."""

import argparse
from pathlib import Path

from generators import KINDS


def main() -> None:
    sizes = "\n".join(f"  {name:14}{kind.large:>9} {kind.unit}" for name, kind in KINDS.items())
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog=f"kinds, and their large sizes:\n{sizes}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("kind", choices=KINDS, metavar="KIND")
    parser.add_argument("size", type=int, metavar="SIZE")
    parser.add_argument("out", type=Path, metavar="OUT")
    parser.add_argument("--seed", type=int, default=1, metavar="N")
    options = parser.parse_args()
    if options.size < 1:
        parser.error("SIZE must be at least 1")
    with options.out.open("wb", buffering=1 << 20) as file:
        peak = KINDS[options.kind].write(file, options.size, options.seed)
    if peak is not None:
        print(peak)


if __name__ == "__main__":
    main()
