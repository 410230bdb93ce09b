"""Prints the figures of measured kernels, in detail or as the table of docs/gpus.md."""

import limits

# How many lanes' offsets show the pattern of an access.
SHOWN_LANES = 12
HEADINGS = ["Program", "Chip", "Kernels", "Launch", "VGPRs", "LDS", "Waves", "Barriers", "Lines"]
HEADINGS += ["Inner loop"]


def format_counts(counts):
    return " ".join(f"{kind}={count}" for kind, count in counts.most_common())


def print_details(kernel):
    statistics = kernel.statistics
    print(f"  {kernel.name} {kernel.strategy}")
    print(
        f"    {kernel.workgroups} workgroups of {kernel.invocations}, "
        f"subgroups of {kernel.subgroup_size}, {statistics['VGPRs']} VGPRs, "
        f"{statistics['LDS size']} bytes of LDS, {statistics[limits.WAVES]} waves, "
        f"{kernel.barriers} barriers, {statistics['Instructions']} instructions"
    )
    for loop in kernel.code.loops:
        print(f"    loop: {format_counts(loop)}")
    for (binding, is_store), lines in kernel.arrays.items():
        text = (
            f"    {limits.name_access(binding, is_store)}: {lines.ratio:.2f} times the least lines"
        )
        if binding in kernel.source.strided:
            text += " (not contiguous)"
        elif (binding, is_store) not in limits.get_contiguous_arrays(kernel):
            text += " (minor)"
        if lines.ratio > limits.MAX_LINE_RATIO:
            offsets = (offset - lines.worst[0] for offset in lines.worst[:SHOWN_LANES])
            text += f"; lanes at bytes {' '.join(map(str, offsets))} ..."
        print(text)


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|")


def print_table_heading():
    print_row(*HEADINGS)
    print_row(*["---"] * len(HEADINGS))


def print_table_row(program, chip, measured):
    """Describes the kernel that moves the most bytes, but gives the worst ratio of any."""
    kernel = max(measured, key=lambda each: each.bytes_per_subgroup * each.subgroups)
    arrays = (limits.get_contiguous_arrays(each).values() for each in measured)
    if loads := limits.get_loads_per_wmma(kernel):
        loop = f"{loads:.1f} LDS loads for each WMMA"
    elif dots := kernel.code.find_loop("dot4"):
        loop = f"{dots['dot4'] / dots.total():.0%} dot products"
    else:
        loop = f"{limits.get_fma_share(kernel):.0%} FMA" if kernel.source.is_product else ""
    print_row(
        f"`{program}`",
        chip,
        len(measured),
        f"{kernel.workgroups} x {kernel.invocations}",
        *(kernel.statistics[name] for name in ["VGPRs", "LDS size", limits.WAVES]),
        kernel.barriers,
        f"{max((lines.ratio for each in arrays for lines in each), default=1):.2f}",
        loop,
    )
