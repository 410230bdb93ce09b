"""Adds branches and loops to a block."""

import numpy as np

from basics import arith, compare
from block import indent, listed, types
from casts import combine, get, index_below, like
from cells import choose, forget, is_inexact
from context import Trait

MAX_TRIPS = 3


def decide(block, lanes, value):
    """Returns the values that control depends on, and the lanes in which they are not known."""
    is_unknown = is_inexact(lanes[value])
    if block.context.is_careless:
        block.context.note(Trait.UNKNOWN_PATH, is_unknown & lanes.active)
    return lanes[value]["value"], is_unknown


def declare(block, values):
    return [block.fresh(value.element, value.shape) for value in values]


def some_values(block):
    return [block.any() for _ in range(1 + block.choices.below(2))]


def yielding(block, values):
    return indent([*block.lines, f"scf.yield {listed(values)} : {types(values)}"])


def add_branches(block, form, selector, arms):
    """Each arm is a block and what it yields. There are three for a switch, and otherwise two."""
    results = declare(block, arms[0][1])
    cases = [0, 2] if form == "switch" else [1]
    bodies, head = [yielding(*arm) for arm in arms], f"{listed(results)} = scf."
    if form == "if":
        lines = [f"{head}if {selector} -> ({types(results)}) {{", *bodies[0], "} else {"]
    elif form == "cf":
        lines = [f"{head}execute_region -> ({types(results)}) {{"]
        lines += [f"  cf.cond_br {selector}, ^yes, ^no", "^yes:", *bodies[0], "^no:"]
    else:
        lines = [f"{head}index_switch {selector} -> {types(results)}"]
        lines += ["case 0 {", *bodies[0], "}", "case 2 {", *bodies[1], "}", "default {"]
    block.lines += [*lines, *bodies[-1], "}"]

    def step(lanes):
        selected, is_unknown = decide(block, lanes, selector)
        masks = [selected == case for case in cases] + [~np.isin(selected, cases)]
        state = None
        for mask, (arm, values) in zip(masks, arms):
            with lanes.only(mask):
                arm.run(lanes)
            state = update(lanes, mask, values, state)
        lanes.update(zip(results, (forget(cells, is_unknown) for cells in state)))

    block.steps.append(step)
    return results


def update(lanes, mask, values, state):
    """Returns the cells of `values` in the lanes of `mask`, and `state`, if any, in the others."""
    if state is None:
        return [lanes[value] for value in values]
    return [choose(mask, lanes[value], old) for value, old in zip(values, state)]


def random_arm(block, models):
    if block.choices.one_in(3):
        # An arm without ops, which upstream has several patterns for.
        def ready(model):
            return [each for each in block.pool[::-1] if each.type == model.type]

        return block.nested(), [block.choices.pick(ready(model)) for model in models]
    arm = block.nested().grow(2)
    return arm, [like(arm, model) for model in models]


def combine_all(block, value, others):
    if block.choices.one_in(2):
        for other in others:
            value = combine(block, value, other)
    return value


def keep(block, results):
    """Puts the results of an op in the pool, and returns one of them or a value made of all."""
    *others, last = block.choices.shuffled(results)
    block.pool += others
    return combine_all(block, last, others)


def branches(block, forms=("if", "switch", "cf"), selector=None):
    models, form = some_values(block), block.choices.pick(forms)
    selector = selector or (index_below(block, 4) if form == "switch" else get(block, "i1"))
    arms = [random_arm(block, models) for _ in range(3 if form == "switch" else 2)]
    return keep(block, add_branches(block, form, selector, arms))


def random_range(block):
    """Returns a start, an end and a stride. Those of `index` may lie far beyond 32 bits."""
    pick = block.choices.pick
    element = "index" if "index" in block.elements and block.choices.one_in(2) else "i32"
    trips = get(block, element) if not block.choices.one_in(4) else block.constant(2, element)
    trips, start, stride = arith(block, "andi", trips, MAX_TRIPS), 0, 1
    if element == "index":
        start, stride = pick([0, -2, 2**31 - 2, 2**40]), pick([1, 3, 10**9, 2**32])
        trips = arith(block, "addi", arith(block, "muli", trips, stride), start)
    return block.constant(start, element), trips, block.constant(stride, element)


def assignments(arguments, starts):
    return listed(f"{argument} = {start}" for argument, start in zip(arguments, starts))


def for_loop(block):
    starts, (first, end, stride) = some_values(block), random_range(block)
    arguments, results = declare(block, starts), declare(block, starts)
    counter = block.fresh(first.element)
    body = block.nested(counter, *arguments).grow(2)
    values = [like(body, start) for start in starts]
    # Only the reference needs these ops, so their lines are dropped.
    header = block.nested()
    goes_on, following = (
        compare(header, "slt", counter, end),
        arith(header, "addi", counter, stride),
    )
    block.lines += [
        f"{listed(results)} = scf.for {counter} = {first} to {end} step {stride}",
        f"    iter_args({assignments(arguments, starts)}) -> ({types(results)}) : {first.type} {{",
        *yielding(body, values),
        "}",
    ]

    def step(lanes):
        state, lanes[counter] = update(lanes, True, starts, None), lanes[first]
        for _ in range(MAX_TRIPS):
            header.run(lanes)
            test, is_unknown = decide(block, lanes, goes_on)
            lanes.update(zip(arguments, state))
            with lanes.only(test != 0):
                body.run(lanes)
            state, lanes[counter] = update(lanes, test != 0, values, state), lanes[following]
        lanes.update(zip(results, (forget(cells, is_unknown) for cells in state)))

    block.steps.append(step)
    return keep(block, results)


def while_loop(block):
    """Both regions compute, and the first forwards any values, also the same one twice."""
    choices, (first, end, stride) = block.choices, random_range(block)
    starts = [first, *some_values(block)]
    arguments = declare(block, starts)
    before = block.nested(*arguments).grow(1)
    goes_on = compare(before, "slt", arguments[0], end)
    if choices.one_in(3):
        goes_on = arith(before, "andi", goes_on, get(before, "i1"))
    if choices.one_in(2):
        before.pool.append(branches(before, ["if"], goes_on))
    forwarded = [arguments[0], arguments[-1], before.pool[-1]]
    forwarded += [choices.pick([before.pool[-1], before.any()]) for _ in choices.repeat(1, 2)]
    if len(set(forwarded)) < len(forwarded):
        block.context.note(Trait.FORWARDED_TWICE)
    received, results = declare(block, forwarded), declare(block, forwarded)
    after = block.nested(*received).grow(1)
    values = [arith(after, "addi", received[0], stride), *(like(after, a) for a in starts[1:])]
    values[-1] = combine_all(after, values[-1], received[1:])
    block.lines += [
        f"{listed(results)} = scf.while ({assignments(arguments, starts)})",
        f"    : ({types(starts)}) -> ({types(results)}) {{",
        *indent(before.lines),
        f"  scf.condition({goes_on}) {listed(forwarded)} : {types(forwarded)}",
        "} do {",
        f"^body({listed(f'{value}: {value.type}' for value in received)}):",
        *yielding(after, values),
        "}",
    ]

    def step(lanes):
        is_running, is_unknown, state = np.ones(lanes.count, bool), False, None
        lanes.update(zip(arguments, update(lanes, True, starts, None)))
        for _ in range(MAX_TRIPS + 1):
            with lanes.only(is_running):
                before.run(lanes)
                test, is_test_unknown = decide(block, lanes, goes_on)
            state = update(lanes, is_running, forwarded, state)
            is_unknown = is_unknown | is_running & is_test_unknown
            is_running = is_running & (test != 0)
            if not is_running.any():
                break
            lanes.update(zip(received, state))
            with lanes.only(is_running):
                after.run(lanes)
            lanes.update(zip(arguments, update(lanes, True, values, None)))
        lanes.update(zip(results, (forget(cells, is_unknown) for cells in state)))

    block.steps.append(step)
    return keep(block, results[1:])
