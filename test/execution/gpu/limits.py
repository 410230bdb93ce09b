"""What a kernel must meet to be expected to run fast on a GPU. docs/gpus.md gives the reasons.

Each check takes a measured kernel and its chip, and returns what is wrong, or None.
"""

import re

MAX_BARRIERS_PER_REDUCTION = 4
MAX_LINE_RATIO = 1.25
# An array such as a bias cannot matter to the time: it has less than this share both of its
# kernel's cache lines, and of the elements of the kernel's largest array.
MINOR_SHARE = 1 / 16
# Enough to give each compute unit 256 invocations that make four accesses of 16 bytes.
MIN_BYTES_PER_UNIT_TO_FILL = 16 << 10
MIN_FMA_SHARE = 0.88
MAX_LDS_LOADS_PER_WMMA = 3
MIN_WAVES_WITH_MATRICES = 8

SPILLS = ["Spilled VGPRs", "Spilled SGPRs", "Scratch size"]
WAVES = "Subgroups per SIMD"


def get_contiguous_arrays(kernel):
    """The `Lines` of the arrays that the limit applies to, by binding and direction."""
    total, elements = sum(each.touched for each in kernel.arrays.values()), kernel.launch.elements

    def is_minor(binding, lines):
        # The binding after the arrays is the status word of a kernel with assertions.
        return binding == len(elements) or (
            not lines.has_unknown_address
            and lines.touched < MINOR_SHARE * total
            and elements[binding] < MINOR_SHARE * max(elements)
        )

    return {
        (binding, is_store): lines
        for (binding, is_store), lines in kernel.arrays.items()
        if binding not in kernel.source.strided and not is_minor(binding, lines)
    }


def get_fma_share(kernel):
    loop = kernel.code.find_loop("fma")
    return loop["fma"] / loop.total() if loop else 0


def get_loads_per_wmma(kernel):
    loop = kernel.code.find_loop("wmma")
    return loop and loop["lds-load"] / loop["wmma"]


def name_access(binding, is_store):
    return f"{'stores' if is_store else 'loads'} of binding {binding}"


def check_spills(kernel, _chip):
    return ", ".join(f"{n}: {kernel.statistics[n]}" for n in SPILLS if kernel.statistics[n]) or None


def check_barriers(kernel, _chip):
    # A product that shares its operands in workgroup memory needs a barrier for each slab.
    is_staged_product = kernel.source.is_product and "staging" in kernel.strategy
    limit = MAX_BARRIERS_PER_REDUCTION * kernel.source.reductions
    if limit and not is_staged_product and kernel.barriers > limit:
        return f"{kernel.barriers} barriers, where {limit} are allowed"
    return None


def check_lines(kernel, _chip):
    faults = []
    for access, lines in get_contiguous_arrays(kernel).items():
        if lines.has_unknown_address:
            faults.append(f"{name_access(*access)} have an address that cannot be computed")
        elif lines.ratio > MAX_LINE_RATIO:
            faults.append(f"{name_access(*access)} touch {lines.ratio:.2f} times the least")
    return "; ".join(faults) or None


def check_fill(kernel, chip):
    units, simds = chip.compute_units, chip.compute_units * chip.simds_per_unit
    size = kernel.bytes_per_subgroup * kernel.subgroups
    if size < MIN_BYTES_PER_UNIT_TO_FILL * units:
        return None
    if kernel.workgroups < units:
        return f"{kernel.workgroups} workgroups on {units} compute units move {size / 1e6:.1f} MB"
    if kernel.subgroups < simds:
        return f"{kernel.subgroups} subgroups on {simds} SIMDs move {size / 1e6:.1f} MB"
    return None


def check_fma(kernel, _chip):
    share = get_fma_share(kernel)
    return f"{share:.1%} of the loop is FMA" if share < MIN_FMA_SHARE else None


def check_matrices(kernel, chip):
    if not chip.has_matrices:
        return None
    loads = get_loads_per_wmma(kernel)
    if loads is None:
        return "no WMMA"
    faults = []
    if loads > MAX_LDS_LOADS_PER_WMMA:
        faults.append(f"{loads:.2f} LDS loads for each WMMA")
    if kernel.statistics[WAVES] < MIN_WAVES_WITH_MATRICES:
        faults.append(f"only {kernel.statistics[WAVES]} waves")
    return "; ".join(faults) or None


def check_bytes(kernel, chip):
    if chip.has_dot_products and not any(map(kernel.code.find_loop, ["wmma", "dot4"])):
        return "no WMMA and no dot product"
    return None


CHECKS = {
    "spills": check_spills,
    "barriers": check_barriers,
    "lines": check_lines,
    "fill": check_fill,
}
# A program asks for one of these with "// INNER-LOOP: NAME".
INNER_LOOP_CHECKS = {"fma": check_fma, "matrices": check_matrices, "bytes": check_bytes}


def find_faults(text, kernels, chip):
    """Yields a kernel, a check's name and a message for each fault of the program `text`."""
    names = re.findall(r"^// INNER-LOOP: *(\w+)", text, re.M)
    # The product is the kernel that moves the most bytes. Others may prepare or finish its work.
    products = [kernel for kernel in kernels if kernel.source.reductions]
    product = max(products, key=lambda k: k.bytes_per_subgroup * k.subgroups, default=None)
    if names and not product:
        raise ValueError("the program has an INNER-LOOP line, but no reduction")
    for kernel in kernels:
        checks = CHECKS | {name: INNER_LOOP_CHECKS[name] for name in names if kernel is product}
        for name, check in checks.items():
            if message := check(kernel, chip):
                yield kernel, name, message
