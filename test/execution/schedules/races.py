"""Looks for what would race once a bufferized program's loops are mapped to blocks and threads.

The generator keeps to the rules at the head of schedules.py, but now and then stock
bufferization or vectorization adds a copy of its own outside the loops over threads, or gives a
thread a buffer in workgroup memory.
"""

import re

WRITE = re.compile(r"memref\.(copy|store)|linalg\.|vector\.(transfer_write|store|maskedstore)")


def find_race(program):
    """Returns the first line that breaks a rule, or nothing."""
    lines = program.splitlines()
    # The indentation of each `scf.forall` around a line: that over blocks, then that over threads.
    loops = []
    for before, line in zip(lines, lines[1:]):
        indentation = len(line) - len(line.lstrip())
        loops = [each for each in loops if each < indentation]
        is_shared = "#gpu.address_space<workgroup>" in line
        if "scf.forall " in line:
            loops.append(indentation)
        elif len(loops) < 2 and WRITE.search(line):
            if not (is_shared and "memref.copy" in line and "gpu.barrier" in before):
                return line.strip()
        elif loops and "memref.alloc" in line and is_shared != (len(loops) == 1):
            return line.strip()
    return None
