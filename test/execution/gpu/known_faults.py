"""Reads and writes known_faults.txt. A fault is the names of a program, chip, kernel and check."""

import collections
import pathlib

PATH = pathlib.Path(__file__).resolve().with_name("known_faults.txt")
HEADING = """\
# Written by check_kernels.py --update-known-faults. docs/gpus.md explains the faults.
# PROGRAM CHIPS KERNEL CHECK
"""


def read():
    lines = (line.split() for line in PATH.read_text().splitlines() if not line.startswith("#"))
    return {
        (program, chip, kernel, check)
        for program, chips, kernel, check in lines
        for chip in chips.split(",")
    }


def write(faults):
    chips = collections.defaultdict(list)
    for program, chip, kernel, check in sorted(faults):
        chips[program, kernel, check].append(chip)
    lines = (f"{key[0]} {','.join(chips[key])} {key[1]} {key[2]}\n" for key in sorted(chips))
    PATH.write_text(HEADING + "".join(lines))
