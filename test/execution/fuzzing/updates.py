"""Updates tensors that the compiler may change in place, while their old contents are still read.

A tensor and all that updates make of it are its *versions*. They have one type, so that a loop or
a branch can carry any of them, and a global can hold any.
"""

import contextlib
import dataclasses

import numpy as np

import host
from block import indent, listed, types
from casts import convert
from cells import make_cells
from elements import literal
from elementwise import operate_on
from hazards import storable
from regions import argument_like, each_element
from scatters import scatter_into
from shapes import cast
from slices import Slicing, extract_slice
from tensors import MAX_ELEMENTS, operands


@dataclasses.dataclass
class Counter:
    name: str
    value: int


def changed(graph, a):
    def build(body, x):
        return storable(body, convert(body, operate_on(body, x), a.element))

    return each_element(graph, a, build)


def moving(graph, slicing, a, counter):
    """Returns a slicing like this one, whose offset in one dimension follows a loop's counter."""
    windows, dim = list(slicing.windows), graph.choices.below(len(a.shape))
    room = a.shape[dim] - windows[dim].count + 1
    offset = graph.define(f"arith.remui {counter.name}, {graph.scalar(room, 'index')} : index")
    where = slice(counter.value % room, counter.value % room + windows[dim].count)
    windows[dim] = dataclasses.replace(windows[dim], where=where, offset=offset, stride="1")
    return Slicing(windows)


def insert_slice(graph, a, source, counter):
    """Writes a new argument into `a`, or a slice of `source`, which may overlap that of `a`."""
    choices, slicing = graph.choices, Slicing.random(graph, a)
    if counter and not choices.one_in(3):
        slicing = moving(graph, slicing, a, counter)
    if choices.one_in(3):
        part = graph.argument(slicing.shape, a.element)
        part.dynamic = slicing.dynamic
    else:
        part = extract_slice(
            graph, source, slicing.elsewhere(graph, a) if choices.one_in(2) else slicing
        )
        part = changed(graph, part) if choices.one_in(2) else part
    text = f"tensor.insert_slice {part} into {a}{slicing} : {part.type} into "
    return graph.derive(a, slicing.write(a.array, part.array), a.dynamic, text)


def pick_version(graph, versions):
    return graph.choices.pick(versions[::-1]) if graph.choices.one_in(3) else versions[-1]


def update(graph, versions, counter, depth):
    """Appends to `versions`, mostly by updating the latest. From `depth` 2 on, nothing nests."""
    choices = graph.choices
    for _ in range(choices.pick([1, 1, 1, 2, 2, 3])):
        a, kind = pick_version(graph, versions), choices.below(12 if depth < 2 else 9)
        if kind < 4 or kind == 4 and a.array.size > MAX_ELEMENTS:
            # The compiler takes insertions eight at a time.
            for _ in range(10 if choices.one_in(12) else 1):
                versions.append(a := insert_slice(graph, a, choices.pick(versions[::-1]), counter))
        elif kind == 4:
            versions.append(host.set_element(graph, a))
        elif kind < 7:
            versions.append(scatter_into(graph, a))
        elif kind == 7:
            versions.append(changed(graph, a))
        elif kind == 8:
            versions.append(through_global(graph, a, versions))
        else:
            versions += (branch if kind == 9 else loop)(graph, versions, counter, depth + 1)
        graph.pool.append(versions[-1])
    return versions


@contextlib.contextmanager
def scope(graph, is_run=True):
    """Yields the lines of a region. If it is not run, it has no faults and changes no global."""
    outer = graph.lines, graph.pool, set(graph.context.traits), dict(graph.contents)
    graph.lines, graph.pool = [], list(graph.pool)
    yield graph.lines
    graph.lines, graph.pool = outer[:2]
    if not is_run:
        graph.context.traits &= outer[2]
        graph.contents = outer[3]


def renamed(graph, tensors):
    return [dataclasses.replace(each, name=graph.context.name()) for each in tensors]


def pick_carried(graph, versions, count):
    return [
        *(graph.choices.pick(versions) for _ in range(count - 1)),
        pick_version(graph, versions),
    ]


def branch(graph, versions, counter, depth):
    choices, count = graph.choices, graph.choices.pick([1, 1, 2])
    number = choices.below(2)
    if not counter or choices.one_in(3):
        counter = Counter(graph.hidden_index(number), number)
    bit = graph.define(f"arith.index_cast {counter.name} : index to i1")
    arms = []
    for is_run in (counter.value % 2 == 1, counter.value % 2 == 0):
        with scope(graph, is_run) as lines:
            made = (
                update(graph, list(versions), counter, depth) if not choices.one_in(3) else versions
            )
            yielded = pick_carried(graph, made, count)
        arms.append(indent([*lines, f"scf.yield {operands(yielded)}"]))
        if is_run:
            taken = yielded
    results = renamed(graph, taken)
    graph.lines += [
        f"{listed(results)} = scf.if {bit} -> ({types(results)}) {{",
        *arms[0],
        "} else {",
        *arms[1],
        "}",
    ]
    return results


def loop(graph, versions, _, depth):
    """The body is generated once for each iteration, from the same decisions, for the reference."""
    choices, trips = graph.choices, graph.choices.pick([2, 3, 1, 0])
    starts = pick_carried(graph, versions, choices.pick([1, 1, 2]))
    end = graph.hidden_index(trips) if choices.one_in(2) else graph.scalar(trips, "index")
    zero, one, counter = graph.scalar(0, "index"), graph.scalar(1, "index"), graph.context.name()
    arguments, outer, state = renamed(graph, starts), versions * choices.one_in(4), starts
    rewind = graph.checkpoint()
    for trip in range(max(trips, 1)):
        rewind()
        carried = [dataclasses.replace(a, array=b.array) for a, b in zip(arguments, state)]
        with scope(graph, trips > 0) as lines:
            graph.pool += carried
            made = update(graph, outer + carried, Counter(counter, trip), depth)
            yielded = pick_carried(graph, made, len(starts))
        state = yielded if trips else starts
    results = renamed(graph, state)
    assigned = listed(f"{argument} = {start}" for argument, start in zip(arguments, starts))
    graph.lines += [
        f"{listed(results)} = scf.for {counter} = {zero} to {end} step {one}",
        f"    iter_args({assigned}) -> ({types(results)}) {{",
        *indent([*lines, f"scf.yield {operands(yielded)}"]),
        "}",
    ]
    return results


def global_like(graph, a):
    """Returns the name and type of the program's global for tensors like `a`."""
    static = dataclasses.replace(a, dynamic=[False] * len(a.shape))
    name = f"@main_{'x'.join(map(str, a.shape))}x{a.element}"
    # The initial value takes no decision, since a later iteration of a loop would not repeat it.
    start = make_cells(a.element, np.full(a.shape, a.array.size % 2))
    value = literal(start["value"].flat[0], a.element)
    graph.globals[name] = (
        f"ml_program.global private mutable {name}(dense<{value}> : {static.type}) : {static.type}"
    )
    return name, dataclasses.replace(static, array=graph.contents.get(name, start))


def load(graph, a):
    name, held = global_like(graph, a)
    loaded = graph.derive(a, held.array, held.dynamic, f"ml_program.global_load {name} : ")
    return cast(graph, loaded, a.dynamic) if any(a.dynamic) else loaded


def store(graph, a):
    name, held = global_like(graph, a)
    a = cast(graph, a, held.dynamic) if any(a.dynamic) else a
    graph.lines.append(f"ml_program.global_store {name} = {a} : {a.type}")
    graph.contents[name] = a.array


def through_global(graph, a, versions):
    """Loads the global or stores it, or both, while it may be in use."""
    kind = graph.choices.below(3)
    if kind == 0:
        return load(graph, a)
    if kind == 1:
        versions.append(load(graph, a))
    store(graph, a)
    return a


def updates(graph, a):
    choices, versions = graph.choices, [a]
    kind = choices.pick(["computed", "given up", "global"])
    if kind == "given up":
        versions.append(argument_like(graph, a, a.element))
        versions[-1].is_writable = True
    elif kind == "global":
        if choices.one_in(2):
            store(graph, a)
        versions.append(load(graph, a))
    versions += loop(graph, versions, None, choices.pick([2, 2, 1])) if choices.one_in(2) else []
    if len(versions) < 3 or choices.one_in(2):
        update(graph, versions, None, 1)
    if kind == "global":
        store(graph, pick_version(graph, versions))
    graph.returned += [choices.pick(versions) for _ in choices.repeat(1, 2)]
    return versions[-1]
