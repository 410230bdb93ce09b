#!/usr/bin/python3
"""Looks, in an older build, for the first program that shows each kind of wrong result.

It tries only the programs that have a single trait, so that a failure has one likely cause. A
fault such as a division by zero may come with other traits, since a missing error speaks for
itself. The exit status is 1 if a kind is not found.
"""

import argparse
import pathlib
import sys

from context import FAULTS, Trait
from trials import BATCH, Tools, judge, make_program, make_target


def kind_of(program):
    traits = program.traits & FAULTS if program.must_fail else program.traits
    return next(iter(traits)) if len(traits) == 1 else None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("bin", type=pathlib.Path, help="the bin folder of that build")
    add("--count", type=int, default=20000, help="the most programs to look at (default 20000)")
    options = parser.parse_args()
    tools, missing = Tools.find(options.bin, timeout=120), set(Trait) - {Trait.UNKNOWN_PATH}
    kinds = len(missing)
    for number in range(options.count):
        program = make_program(number)
        if (kind := kind_of(program)) not in missing:
            continue
        [(outcome, reason)] = judge(tools, *make_target(number // BATCH, tools.device), [program])
        if outcome == "wrong":
            print(f"{kind.value:28}{number:6}  {reason}", flush=True)
            missing.remove(kind)
        if not missing:
            break
    for kind in missing:
        print(f"{kind.value:28}missed")
    print(f"{kinds - len(missing)} found of {kinds}")
    return int(bool(missing))


if __name__ == "__main__":
    sys.exit(main())
