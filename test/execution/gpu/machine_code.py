"""Counts the instructions in RADV's disassembly of a kernel, by their kind."""

import collections
import re

# The first pattern that matches the start of an instruction's name gives its kind. Waits and hints
# to the scheduler have none, since they take no slot of the arithmetic units.
KINDS = {
    r"s_(wait|delay|nop|clause|code_end)": None,
    r"v_wmma": "wmma",
    r"v_(dual_)?dot4": "dot4",
    r"v_(dual_|pk_)?(fma|mac_f|mad_f|mad_mix)": "fma",
    r"v_": "vector",
    r"ds_(read|load)": "lds-load",
    r"ds_(write|store)": "lds-store",
    r"ds_": "lds-other",
    r"(s_)?(buffer|global)_load": "load",
    r"(buffer|global)_(store|atomic)": "store",
    r"scratch_": "scratch",
    r"s_barrier": "barrier",
    r"": "scalar",
}
PATTERN = re.compile("|".join(f"({pattern.replace('(', '(?:')})" for pattern in KINDS))
NAMES = list(KINDS.values())


def count_kinds(lines):
    # RDNA 3 can issue two operations as one instruction, written with "::" between them.
    names = (part.lstrip() for line in lines if line.startswith("\t") for part in line.split("::"))
    return collections.Counter(filter(None, (NAMES[PATTERN.match(n).lastindex - 1] for n in names)))


class MachineCode:
    def __init__(self, disassembly):
        lines = disassembly.splitlines()
        self.total = count_kinds(lines)
        # A loop reaches from a label to the last branch back to it.
        labels, ends = {}, {}
        for number, line in enumerate(lines):
            if line.startswith("BB"):
                labels[line.rstrip(":")] = number
            elif (branch := re.match(r"\ts_c?branch\w* (BB\d+)", line)) and branch[1] in labels:
                ends[labels[branch[1]]] = number
        # An outer loop's counts include those of its inner loops, once.
        self.loops = [count_kinds(lines[begin : end + 1]) for begin, end in sorted(ends.items())]

    def find_loop(self, kind):
        """The counts of the inner loop that does the work of `kind`, or None if there is none.

        That is the smallest loop with over half as many such instructions as the loop that has the
        most. If the driver has unrolled every such loop, it is the whole kernel.
        """
        most = max((loop[kind] for loop in self.loops), default=0)
        if most == 0:
            return self.total if self.total[kind] else None
        loops = [loop for loop in self.loops if 2 * loop[kind] > most]
        return min(loops, key=collections.Counter.total)
