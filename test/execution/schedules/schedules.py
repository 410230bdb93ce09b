"""Makes the random schedule that a number stands for.

A schedule goes down the levels of a GPU: it tiles a problem to blocks (workgroups), may stage
operands in workgroup memory, tiles to threads, tiles again to what fits in registers, and may
vectorize that. It bufferizes at some point on the way, and at last maps the loops to a launch.

Stock MLIR does not check that the result is free of races. All threads of a block execute
whatever lies outside a loop over threads, and each has its own copy of an ordinary allocation.
So a schedule keeps to three rules:

1. Every op that writes is tiled to threads. The mapping then puts a barrier after each. The one
   exception is the copy of `promote`, in which all threads write the same values between barriers.
2. What the threads of a block hand to each other is in an argument or in workgroup memory.
3. Whatever a kernel allocates has a bounded size.
"""

import math
import random

import problems
from problems import Stage, array, make_problem
from script import HANDLE, WORKGROUP, Extent, Script

# Of at most 128 threads, which every Vulkan device allows. Most are more than lavapipe's
# subgroup of 8, within which threads run in step and a missing barrier would not show.
BLOCK_SHAPES = [(8, 1, 1), (32, 1, 1), (64, 1, 1), (4, 4, 1), (8, 4, 1), (8, 8, 1), (4, 2, 2)]
BLOCK_SHAPES += [(16, 2, 1), (5, 3, 1)]
# The most points of a tile in workgroup memory, and of one in registers. The first keeps
# a kernel within Vulkan's least 16 KiB, and the second keeps the driver's compiler quick.
MOST_STAGED_ELEMENTS = 256
MOST_REGISTER_POINTS = 32
# The rows and columns of lavapipe's cooperative matrices, and the size of its subgroups.
MATRIX_SIZE = SUBGROUP_SIZE = 8
TO_LOOPS = "vector.transfer_to_scf max_transfer_rank = 1"
VECTOR_LOWERINGS = [
    ['vector.lower_contraction lowering_strategy = "outerproduct"', "vector.lower_outerproduct"],
    ['vector.lower_contraction lowering_strategy = "dot"'],
    ['vector.lower_multi_reduction lowering_strategy = "innerparallel"'],
    ['vector.lower_multi_reduction lowering_strategy = "innerreduction"'],
    ["vector.transfer_permutation_patterns", "vector.reduction_to_contract"],
    ["vector.cast_away_vector_leading_one_dim"],
    # Stock MLIR takes a mask apart wrongly unless the transfer's permutation is lowered first.
    ["vector.transfer_permutation_patterns", f"{TO_LOOPS} full_unroll = true"],
    ["vector.transfer_permutation_patterns", f"{TO_LOOPS} full_unroll = false"],
    ["vector.lower_transfer max_transfer_rank = 1"],
    ["vector.lower_transpose", "vector.lower_broadcast"],
]


def mapping(level, axes):
    return "[" + ", ".join(f"#gpu.{level}<{axis}>" for axis in axes) + "]"


def linear_axes(count):
    return [f"linear_dim_{n}" for n in reversed(range(count))]


def copy_of(op, operand):
    """Returns the stage and extents of an op that copies or fills a tile of an operand."""
    loops = [f"d{n}" for n in range(len(operand.axes))]
    stage = Stage("", loops, [], array("copy", operand.element, loops))
    return stage, dict(zip(loops, op.extents_of(operand)))


class Schedule:
    """A problem, the script for it, and the names of the techniques that this uses."""

    def __init__(self, rng, problem):
        self.rng, self.problem, self.script = rng, problem, Script()
        self.traits = {problem.kind, f"{problem.size_kind} sizes"}
        self.on_tensors = rng.random() < 0.75
        self.source = problem.to_mlir(self.on_tensors)
        self.traits.add("from tensors" if self.on_tensors else "from memrefs")
        self.block_shape = rng.choice(BLOCK_SHAPES)
        self.block_mappings = set()
        # The places in the script where the program is whole though it has no launch yet.
        self.stops, self.needs_launch = [], False
        # The place just before the loops are mapped.
        self.unmapped = None

        extents = {
            d: Extent(math.inf, False, False) if d in problem.dynamic else Extent(size, True)
            for d, size in problem.sizes.items()
        }
        stages = problem.stages
        handles = self.script.split(self.script.match("interface{TilingInterface}"), len(stages))
        self.ops = [
            self.script.tag(handle, stage, {d: extents[d] for d in stage.loops})
            for handle, stage in zip(handles, stages)
        ]

    def maybe(self, chance, trait):
        if taken := self.rng.random() < chance:
            self.traits.add(trait)
        return taken

    def may_stop(self):
        if not self.needs_launch:
            self.stops.append((self.script.here(), self.on_tensors))

    def bufferize(self, when, any_layout=True):
        if not self.on_tensors:
            return
        self.on_tensors = False
        self.traits.add(f"bufferized {when}")
        strided = any_layout and self.maybe(0.2, "dynamic strides")
        layout = "FullyDynamicLayoutMap" if strided else "IdentityLayoutMap"
        copy = self.rng.choice(["memref.copy", "linalg.copy"])
        self.script.clean_up()
        self.script.bufferize(layout, copy)
        if self.problem.row:
            # This op alone loses its attributes.
            self.script.retag(self.script.named("linalg.softmax"), self.ops[0])
        # Removes the copies of a tile onto itself, which would break rule 1.
        self.script.clean_up()
        self.may_stop()

    def launch(self, warp_size=32):
        script = self.script
        self.unmapped = script.here()
        for each in sorted(self.block_mappings):
            loops = script.match(f"attributes {{mapping = {each}}}")
            script.add(f"gpu.map_forall_to_blocks {loops} generate_gpu_launch", results=1)
        script.add(
            f"gpu.map_nested_forall_to_threads {script.named('gpu.launch')} "
            f"block_dims = {list(self.block_shape)} warp_size = {warp_size}",
            results=1,
        )


class ThreadSchedule(Schedule):
    """A schedule in which each thread computes a tile of its own."""

    def __init__(self, rng, problem):
        super().__init__(rng, problem)
        self.vectors = rng.choice([None, "static", "static", "masked", "masked", "padded"])
        # The transform dialect maps only loops of static length. Through `scf.parallel`, the
        # size of the grid can be dynamic, but there are no barriers.
        self.grid_loops = [d for d in self.shared_loops(self.ops) if d in problem.dynamic]
        self.is_mapped = not (self.grid_loops and self.maybe(0.4, "dynamic grid"))
        if self.maybe(0.1, "bufferized first"):
            self.bufferize("first")

        is_fused = self.on_tensors and (len(self.ops) == 1 or self.maybe(0.8, "fused"))
        kernels = [self.ops] if is_fused else [[op] for op in self.ops]
        if len(kernels) > 1:
            self.traits.add("several launches")
        for ops in kernels:
            self.tile_to_blocks(ops)
        self.may_stop()
        by_thread = not self.is_mapped or problem.row
        if len(self.ops) > 1 and is_fused and (by_thread or self.maybe(0.4, "fused in threads")):
            self.tile_to_threads(self.ops[-1], self.ops[:-1])
        else:
            if is_fused:
                self.share_temporaries()
            if rng.random() < 0.3:
                self.bufferize("before threads")
            for op in list(self.ops):
                if not by_thread:
                    self.work_as_block(op)
                else:
                    self.tile_to_threads(op)
        self.may_stop()

        if rng.random() < 0.2:
            self.bufferize("before vectors")
        if problem.row:
            self.finish_named_softmax()
        else:
            self.finish_threads()
        self.bufferize("last")
        self.polish()
        self.may_stop()
        if self.is_mapped:
            self.launch()
        else:
            self.launch_parallel_loops()
        if self.maybe(0.15, "barriers eliminated"):
            self.script.rewrite("gpu.eliminate_barriers")
        if rng.random() < 0.7:
            self.script.clean_up()

    # Blocks and threads

    def shared_loops(self, ops):
        """The loops along which all of `ops` can be cut into independent tiles."""
        loops = [d for d in ops[-1].stage.loops if all(d in op.stage.parallel for op in ops)]
        return [d for d in loops if d != self.problem.row]

    def some_of(self, loops, most):
        chosen = self.rng.sample(loops, min(len(loops), self.rng.choice([1, most, most, most])))
        return [d for d in loops if d in chosen]

    def tile_size(self, extent, sizes):
        """In a problem of even sizes, prefers a size that leaves no partial tile."""
        if self.problem.size_kind == "even" and extent.is_static and self.rng.random() < 0.9:
            sizes = [size for size in sizes if extent.bound % size == 0] or sizes
        return self.rng.choice(sizes)

    def tile_to_blocks(self, ops):
        *producers, op = ops
        is_linear = self.rng.random() < 0.2
        loops = self.shared_loops(ops) if self.is_mapped else self.grid_loops
        # A linear mapping may have more loops, but stock MLIR then launches too few blocks.
        loops = self.some_of(loops, 3)
        axes = linear_axes(len(loops)) if is_linear else self.rng.sample("xyz", len(loops))
        blocks = mapping("block", axes) if self.is_mapped else None
        self.block_mappings.add(blocks)
        if (op.is_bounded(loops) and self.rng.random() < 0.85) or not self.is_mapped:
            sizes = {d: self.tile_size(op.extents[d], [1, 4, 8, 8, 12, 16, 16, 32]) for d in loops}
            forall = self.script.tile_in_parallel(op, blocks, sizes=sizes)
        else:
            counts = {d: self.rng.randint(1, 3) for d in loops}
            forall = self.script.tile_in_parallel(op, blocks, counts=counts)
        self.script.fuse(producers, op, forall, loops)

        if self.problem.temporaries and producers or self.problem.row:
            # Rule 3: a block takes its rows a few at a time.
            for d in self.shared_loops(ops):
                if not op.is_bounded([d]):
                    (loop,) = self.script.tile_in_sequence(op, {d: self.rng.choice([2, 4, 8])})
                    self.script.fuse(producers, op, loop, [d])

    def choose_threads(self, loops, extents):
        """Returns a mapping, and the number of threads along each of some of `loops`."""
        rng = self.rng
        if self.is_mapped and rng.random() < 0.3:
            loops, counts, left = self.some_of(loops, 3), {}, math.prod(self.block_shape)
            for d in reversed(loops):
                counts[d] = self.thread_count(extents[d], left)
                left //= counts[d]
            return mapping("thread", linear_axes(len(loops))), counts
        axes = [axis for axis, size in zip("xyz", self.block_shape) if size > 1]
        loops = self.some_of(loops, len(axes))
        axes = axes[: len(loops)][::-1]
        most = dict(zip("xyz", self.block_shape))
        counts = {d: self.thread_count(extents[d], most[axis]) for d, axis in zip(loops, axes)}
        return mapping("thread", axes) if self.is_mapped else None, counts

    def thread_count(self, extent, most):
        counts = [n for n in (2, 3, 4, 5, 8, 16, 32) if n <= most] or [1]
        return self.tile_size(extent, [n for n in counts if n <= extent.bound][-3:] or counts[:1])

    def tile_to_threads(self, op, producers=()):
        threads, counts = self.choose_threads(self.shared_loops([*producers, op]), op.extents)
        forall = self.script.tile_in_parallel(op, threads, counts=counts)
        self.script.fuse(producers, op, forall, counts)

    def add_helper(self, handle, stage, extents):
        """Schedules an op that a transformation has made at the level of the block."""
        self.ops.append(self.script.tag(handle, stage, extents))
        self.tile_to_threads(self.ops[-1])

    def share_temporaries(self):
        """Rule 2. Each temporary starts with a fill, whose buffer the later stages keep."""
        for op in self.ops:
            if op.stage.output in self.problem.temporaries and not op.stage.inputs:
                self.script.allocate_in_workgroup(self.script.find(op))
                self.needs_launch = True
                self.traits.add("temporaries in workgroup memory")

    # What the threads of a block do together

    def work_as_block(self, op):
        stage, rng = op.stage, self.rng
        points = math.prod(op.extents[d].bound for d in stage.parallel)
        can_split = stage.can_split and self.on_tensors and points <= 64
        if can_split and self.maybe(0.4, "reduction over threads"):
            return self.split_over_threads(op)
        can_stage = stage.padding if self.on_tensors else stage.inputs
        # Only one op is staged, so that the tiles fit in workgroup memory.
        if (
            can_stage
            and not self.needs_launch
            and rng.random() < (0.25 if self.on_tensors else 0.6)
        ):
            self.needs_launch = True
            tiled = self.tile_for_staging(op)
            self.pad_in_workgroup(op) if self.on_tensors else self.promote_to_workgroup(op, tiled)
        elif stage.reductions and self.maybe(0.3, "reduction loop in blocks"):
            d = rng.choice(stage.reductions)
            self.script.tile_in_sequence(op, {d: self.tile_size(op.extents[d], [2, 4, 8, 16])})
        return self.tile_to_threads(op)

    def split_over_threads(self, op):
        """Each thread reduces a part into workgroup memory, and then the parts are combined."""
        self.needs_launch = True
        d, count = self.rng.choice(op.stage.reductions), self.rng.choice([2, 4, 8])
        text = f"structured.tile_reduction_using_forall {self.script.find(op)}"
        text += f" reduction_dims = [{op.stage.loops.index(d)}]"
        text += f" by num_threads = {op.divide({d: count})}"
        text += f" mapping = {mapping('thread', linear_axes(1))}"
        fill, part, combine, _ = self.script.add(text, results=4)
        self.script.retag(part, op)
        self.script.allocate_in_workgroup(fill)
        for handle, (stage, extents) in zip((fill, combine), self.partial_stages(op, count)):
            self.add_helper(handle, stage, extents)

    def partial_stages(self, op, count):
        """Describes the ops that start and that combine `count` partial results."""
        output = op.stage.output
        loops = [d for (d,) in output.axes] + ["part"]
        extents = {d: op.extents.get(d, Extent(count, True)) for d in loops}
        parts = array("parts", output.element, loops)
        return (Stage("", loops, [], parts), extents), (Stage("", loops, [parts], output), extents)

    def tile_for_staging(self, op):
        """Adds loops until the tile of each operand is small, and returns what they tile."""
        stage = op.stage
        self.script.clean_up()
        unbounded = [d for d in stage.loops if not op.extents[d].is_evident]
        loops = [*(stage.reductions or stage.loops[:1]), *unbounded]
        sizes = {d: self.tile_size(op.extents[d], [3, 4, 8, 8, 16]) for d in loops}

        def bounds():
            return {d: min(op.extents[d].bound, sizes.get(d, math.inf)) for d in stage.loops}

        while any(
            math.prod(each.shape(bounds())) > MOST_STAGED_ELEMENTS for each in stage.operands
        ):
            longest = max(stage.loops, key=bounds().get)
            sizes[longest] = bounds()[longest] // 2
        self.script.tile_in_sequence(op, sizes)
        return list(sizes)

    def promote(self, op, tiled, options):
        """Promotes some of the operands that were just tiled, which are thus subviews."""
        numbers = [n for n, each in enumerate(op.stage.operands) if each.uses(tiled)]
        numbers = [n for n in numbers if self.rng.random() < 0.8] or numbers
        text = f"structured.promote {self.script.find(op)}"
        self.script.add(f"{text} {{operands_to_promote = {numbers}{options}}}", results=1)
        return [op.stage.operands[n] for n in numbers]

    def promote_to_workgroup(self, op, tiled):
        if self.maybe(0.5, "promoted, all threads copy"):
            self.promote(op, tiled, ", mapping = [#gpu.memory_space<workgroup>]")
            return
        self.traits.add("promoted, copies mapped")
        copied = self.promote(op, tiled, f", memory_space = {WORKGROUP}")
        # The output is copied back, and is copied in unless a generic op ignores its contents.
        if op.stage.output in copied and not self.ignores_output(op.stage):
            copied.append(op.stage.output)
        copies = self.script.split(self.script.named("linalg.copy"), len(copied))
        for handle, operand in zip(copies, copied):
            self.add_helper(handle, *copy_of(op, operand))

    @staticmethod
    def ignores_output(stage):
        return "generic" in stage.text and stage.text.count(f"%{stage.output.name}_") == 1

    def pad(self, op, options):
        values = ", ".join(op.stage.padding)
        dimensions = list(range(len(op.stage.loops)))
        text = f"structured.pad {self.script.find(op)} {{padding_values = [{values}],"
        padded, pads, copy = self.script.add(
            f"{text} padding_dimensions = {dimensions}, {options}}}", results=3
        )
        self.script.retag(padded, op)
        op.extents = {d: Extent(extent.bound, True) for d, extent in op.extents.items()}
        return pads, copy

    def pad_in_workgroup(self, op):
        """Pads every operand to a whole tile in workgroup memory, and copies the result back."""
        self.traits.add("padded in workgroup memory")
        script, operands = self.script, op.stage.operands
        result = copy_of(op, op.stage.output)
        pads, copy = self.pad(
            op, f'nofold_flags = {[1] * len(operands)}, copy_back_op = "linalg.copy"'
        )
        for handle, operand in zip(script.split(pads, len(operands)), operands):
            stage, extents = copy_of(op, operand)
            threads = math.prod(self.block_shape)
            fits = len(stage.loops) <= 3 and extents[stage.loops[-1]].bound <= threads
            if fits and self.maybe(0.5, "map_copy_to_threads"):
                text = f"structured.gpu.map_copy_to_threads {handle} total_num_threads = {threads}"
                forall, _ = script.add(f"{text} desired_bit_alignment = 128", results=2)
            else:
                pad = script.tag(handle, stage, extents)
                threads, counts = self.choose_threads(stage.loops, extents)
                forall = script.tile_in_parallel(pad, threads, counts=counts)
            script.allocate_in_workgroup(forall)
        self.add_helper(copy, *result)

    # What one thread does

    def register_tile(self, op):
        """Returns the sizes of a tile that is small enough to be vectorized."""
        sizes, left = {}, MOST_REGISTER_POINTS
        # Stock MLIR vectorizes a convolution only if it is static and has one row.
        is_convolution = op.stage.is_convolution
        for d in reversed(op.stage.loops):
            extent = op.extents[d]
            choices = [n for n in (1, 2, 3, 4, 4, 4, 8) if n <= min(left, extent.bound)]
            if is_convolution and d in "hy":
                choices = [1]
            elif self.vectors == "static" or is_convolution:
                choices = [n for n in choices if extent.in_tiles_of(n).is_static]
            sizes[d] = self.tile_size(extent, choices[len(choices) // 3 :])
            left //= sizes[d]
        return sizes

    def finish_threads(self):
        script, rng = self.script, self.rng
        if self.vectors == "padded" and not self.on_tensors:
            self.vectors = "peeled"
        if self.vectors:
            self.traits.add(f"{self.vectors} vectors")
        script.clean_up()
        for op in list(self.ops):
            if self.vectors or rng.random() < 0.5:
                self.tile_to_registers(op)
        self.may_stop()

        for op in self.ops:
            if op.stage.is_convolution and self.vectors:
                if "h" in op.stage.loops and self.on_tensors:
                    self.traits.add("convolution decomposed")
                    script.clean_up()
                    script.retag(script.add(f"structured.decompose {script.find(op)}", 1, 1), op)
            elif self.vectors == "masked":
                sizes = [op.extents[d].bound for d in op.stage.loops]
                script.apply(f"structured.vectorize {script.find(op)} vector_sizes {sizes}")
        has_convolution = self.problem.kind == "convolution"
        if self.vectors == "masked" and (has_convolution or rng.random() < 0.7):
            script.rewrite("vector.lower_masked_transfers")
        if self.vectors and (self.vectors != "masked" or has_convolution):
            self.vectorize_what_is_static()
        elif not self.vectors and self.maybe(0.3, "generalized"):
            script.run_pass("linalg-generalize-named-ops")
        self.may_stop()
        if self.vectors and self.on_tensors and self.maybe(0.5, "hoisted on tensors"):
            script.clean_up()
            script.run_pass("loop-invariant-subset-hoisting")
            self.may_stop()

    def tile_to_registers(self, op):
        script, rng, stage = self.script, self.rng, op.stage
        tile = self.register_tile(op)
        sizes = {d: n for d, n in tile.items() if op.extents[d] != Extent(n, True)}
        can_split = stage.can_split and self.on_tensors and self.vectors != "padded"
        d = stage.loops[-1]
        if can_split and d in stage.reductions and d in sizes and self.maybe(0.25, "partial sums"):
            count = sizes.pop(d)
            script.tile_in_sequence(op, sizes)
            text = f"structured.tile_reduction_using_for {script.find(op)}"
            text += f" reduction_dims = [{len(stage.loops) - 1}]"
            fill, part, combine, _ = script.add(
                f"{text} by tile_sizes = {op.cut({d: count})}", results=4
            )
            script.retag(part, op)
            for handle, described in zip((fill, combine), self.partial_stages(op, count)):
                self.ops.append(script.tag(handle, *described))
            return

        count = len(stage.loops)
        order = rng.sample(range(count), count) if self.maybe(0.15, "interchanged") else ()
        last = max(sizes, key=stage.loops.index, default=None)
        trips = op.extents[last] if sizes else None
        loops = script.tile_in_sequence(op, sizes, order)
        if not loops:
            return
        # A padded tile is allocated in the memory of its source, which threads must not share.
        can_pad = self.on_tensors and stage.padding and not self.needs_launch
        if self.vectors in ("padded", None) and can_pad:
            if self.vectors or self.maybe(0.3, "padded in threads"):
                self.pad(
                    op,
                    'copy_back_op = "linalg.copy"' if rng.random() < 0.5 else "nofold_flags = [1]",
                )
        elif not self.on_tensors and stage.inputs and self.maybe(0.2, "promoted in threads"):
            private = ", mapping = [#gpu.memory_space<private>]"
            options = rng.choice(["", ", use_alloca", private])
            # This one is allocated outside the loops, and is private only once they are a launch.
            self.needs_launch |= options == private
            self.promote(op, list(sizes), options)
        if self.vectors == "peeled":
            loop = '!transform.op<"scf.for">'
            peel = f"%peeled:2 = transform.loop.peel %it : ({loop}) -> ({HANDLE}, {HANDLE})"
            script.attempt(loops[-1], peel, loop)
        elif not order and trips.bound > sizes[last] and self.maybe(0.15, "unrolled"):
            script.apply(f"loop.unroll {loops[-1]} {{factor = 2}}")

    def vectorize_what_is_static(self):
        self.script.clean_up()
        # The op below takes more than the tiles. It makes one vector of a whole promoted copy,
        # which takes a driver minutes. It also vectorizes a `tensor.insert_slice`, and wrongly if
        # that adds an inner dimension, as those of a decomposed or split op do.
        unsafe = {"promoted, all threads copy", "convolution decomposed", "reduction over threads"}
        if unsafe & self.traits:
            for op in self.ops:
                vectorize = f"transform.structured.vectorize %it : {HANDLE}"
                self.script.attempt(self.script.find(op), vectorize)
            return
        options = ["vectorize_padding"] if self.vectors == "padded" else []
        options += ["fold_type_extensions_into_contract"] if self.rng.random() < 0.5 else []
        text = f"structured.vectorize_children_and_apply_patterns {self.script.named('func.func')}"
        self.script.add(f"{text} {{{', '.join(options)}}}", results=1)

    def finish_named_softmax(self):
        (op,) = self.ops
        self.script.tile_in_sequence(op, dict.fromkeys(self.shared_loops([op]), 1))
        if self.on_tensors and self.maybe(0.6, "softmax decomposed"):
            self.script.add(f"structured.decompose_interface {self.script.find(op)}", results=1)
            self.may_stop()
            if self.vectors:
                self.traits.add("static vectors")
                self.vectorize_what_is_static()
                self.may_stop()

    # After bufferization

    def polish(self):
        script, rng = self.script, self.rng
        if self.maybe(0.3, "views folded"):
            # Otherwise stock MLIR puts the index arithmetic inside a `vector.mask`.
            script.rewrite("vector.lower_masked_transfers")
            script.rewrite("memref.fold_memref_alias_ops")
        if self.vectors and self.maybe(0.4, "hoisted on memrefs"):
            script.clean_up()
            script.apply(f"apply_licm to {script.named('scf.for')}")
            text = f"structured.hoist_redundant_vector_transfers {script.named('func.func')}"
            script.add(f"{text} {{verify_non_zero_trip}}", results=1)
        if self.vectors and self.maybe(0.5, "vectors lowered"):
            script.rewrite("vector.lower_masked_transfers")
            for patterns in sorted(rng.sample(VECTOR_LOWERINGS, 3), key=VECTOR_LOWERINGS.index):
                for each in patterns:
                    script.rewrite(each)
        if self.maybe(0.15, "Linalg as loops"):
            script.run_pass("convert-linalg-to-loops")
        if self.maybe(0.1, "strided metadata expanded"):
            script.rewrite("memref.expand_strided_metadata")

    def launch_parallel_loops(self):
        self.unmapped = self.script.here()
        for name in ("scf-forall-to-parallel", "gpu-map-parallel-loops"):
            self.script.run_pass(name)
        self.script.run_pass("convert-parallel-loops-to-gpu")


class MatrixSchedule(Schedule):
    """A schedule in which each subgroup multiplies cooperative matrices."""

    def __init__(self, rng):
        super().__init__(rng, problems.matmul_in_blocks(rng, MATRIX_SIZE))
        self.traits.add("cooperative matrices")
        script, (op,) = self.script, self.ops

        def tile(loops):
            most = {d: op.extents[d].bound for d in loops}
            return {d: min(most[d], MATRIX_SIZE * rng.choice([1, 2])) for d in loops}

        self.block_mappings.add(blocks := mapping("block", "yx"))
        script.tile_in_parallel(op, blocks, sizes=tile("mn"))
        self.may_stop()
        self.bufferize("before threads", any_layout=False)
        self.needs_launch = True
        if self.maybe(0.5, "promoted, all threads copy"):
            script.tile_in_sequence(op, tile("k"))
            options = "operands_to_promote = [0, 1], mapping = [#gpu.memory_space<workgroup>]"
            script.add(f"structured.promote {script.find(op)} {{{options}}}", results=1)
        sizes = tile("mn")
        rows, columns = (op.extents[d].bound // sizes[d] for d in "mn")
        self.block_shape = (SUBGROUP_SIZE * columns, rows, 1)
        script.tile_in_parallel(op, mapping("warp", "yx"), sizes=sizes)
        script.tile_in_sequence(op, dict.fromkeys("mnk", MATRIX_SIZE))
        self.launch(SUBGROUP_SIZE)

        script.clean_up()
        script.apply(f"structured.vectorize {script.find(op)}")
        # convert-vector-to-gpu takes the sign of integers from their extension, so that stays.
        folds = ["vector.sink_ops"]
        folds += ["vector.fold_arith_extension"] * problems.is_float(op.stage.output.element)
        script.rewrite(
            "vector.transfer_permutation_patterns", "vector.reduction_to_contract", *folds
        )
        if self.maybe(0.5, "hoisted on memrefs"):
            script.apply(f"apply_licm to {script.named('scf.for')}")
            text = f"structured.hoist_redundant_vector_transfers {script.named('func.func')}"
            script.add(text, results=1)
        if self.maybe(0.5, "views folded"):
            script.rewrite("memref.fold_memref_alias_ops")
        script.run_pass("convert-vector-to-gpu")
        script.clean_up()
        # A contraction that stayed would be repeated by each thread, against rule 1.
        product = script.named("gpu.subgroup_mma_compute")
        script.add(f"split_handle {product} {{pass_through_empty_handle = false}}", results=1)


def make_schedule(number, attempt, has_matrices):
    """Its script prints the program before and after the mapping, and perhaps at a stop."""
    rng = random.Random(f"{number} {attempt}")
    if rng.random() < 0.05 and has_matrices:
        schedule = MatrixSchedule(rng)
    else:
        schedule = ThreadSchedule(rng, make_problem(rng))
        schedule.maybe(0.3, "minimal target")
    schedule.maybe(0.5, "constants sunk")
    schedule.script.print_at(schedule.script.here(), "launch")
    schedule.script.print_at(schedule.unmapped, "unmapped")
    if schedule.stops and rng.random() < 0.3:
        place, on_tensors = rng.choice(schedule.stops[1:] or schedule.stops)
        schedule.traits.add(f"stopped early, on {'tensors' if on_tensors else 'memrefs'}")
        schedule.script.print_at(place, "early")
    return schedule
