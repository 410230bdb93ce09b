"""Sharing of device memory, barriers and the reuse of command buffers."""

import random
import unittest

import numpy as np

from bundles import Bundle, Function, TestCase, i32, identity


class Memory(TestCase):
    def check_memory(self, report):
        allowed = report["constant_bytes"] + 1.5 * report["largest_live_bytes"]
        self.assertLessEqual(report["peak_device_bytes"], allowed)

    def test_a_chain_takes_two_arrays_and_is_recorded_once(self):
        f = Function("?xi32")
        value = f.arguments[0]
        for _ in range(20):
            value = f.add(value, f.arguments[0])
        a = i32(range(4096))
        report = self.benchmark([21 * a], f.returns((value, "?xi32")), a)
        self.assertEqual(report["largest_live_bytes"], 3 * a.nbytes)
        self.assertEqual(report["peak_device_bytes"], 3 * a.nbytes)
        counts = [report[name] for name in ("launches", "barriers", "submissions", "recordings")]
        self.assertEqual(counts, [20, 19, 1, 0])

    def test_independent_launches_need_no_barrier(self):
        f = Function("?xi32")
        f.returns(*((f.add(*f.arguments * 2, i), "?xi32") for i in range(3)))
        a = i32(range(100))
        self.assertEqual(self.benchmark([2 * a + i for i in range(3)], f, a)["barriers"], 0)

    def test_reused_memory_needs_a_barrier(self):
        f = Function("?xi32")
        for _ in range(3):
            value = f.add(*f.arguments * 2)
        a = i32(range(100))
        self.assertEqual(self.benchmark([2 * a], f.returns((value, "?xi32")), a)["barriers"], 2)

    def test_a_long_loop_has_bounded_memory(self):
        f = Function("?xi32")
        (a,) = f.arguments
        f.returns((f.repeat(1100, f.add(a, a), lambda i, value: f.add(value, a, i)), "?xi32"))
        x = i32(range(256))
        report = self.benchmark([1102 * x + sum(range(1100))], f, x)
        self.assertEqual((report["submissions"], report["largest_live_bytes"]), (2, 3 * x.nbytes))
        self.check_memory(report)

    def test_an_array_dies_where_no_later_step_names_it(self):
        # Each read submits, while a dead array is still in scope.
        f = Function("?xi32")
        (a,) = f.arguments
        unused, used = f.add(a, a), f.add(a, a)

        def body(_, value):
            value = f.add(value, a)
            return f.add(value, a, f.read(value))

        result = f.branch(0, lambda: [unused], lambda: [f.repeat(3, used, body)])
        x = i32(range(1024))
        report = self.benchmark([8 * x], f.returns((result, "?xi32")), x)
        self.assertEqual(report["largest_live_bytes"], 3 * x.nbytes)
        self.check_memory(report)

    def test_random_graphs(self):
        for seed in range(4):
            rng = random.Random(seed)
            inputs = [i32(range(count)) for count in (5, 300, 777, 2000)]
            f = Function(*["?xi32"] * len(inputs))
            pools = [[pair] for pair in zip(f.arguments, inputs, strict=True)]
            for _ in range(80):
                pool = rng.choice(pools)
                (a, x), (b, y) = pool[-1], rng.choice(pool[-4:])
                addend = exact = rng.randrange(9)
                if rng.random() < 0.05 * seed:
                    source, z = rng.choice(pools)[-1]
                    addend, exact = f.read(source, 3), z[3]
                pool.append((f.add(a, b, addend), x + y + exact))
            f.returns(*((pool[-1][0], "?xi32") for pool in pools))
            with self.subTest(seed):
                self.check_memory(self.benchmark([pool[-1][1] for pool in pools], f, *inputs))

    def test_transfers_larger_than_the_staging_buffer(self):
        data = np.arange(2_500_001, dtype=np.int32)
        self.gives([data], identity("?xi32"), data)
        f = Function()
        f.returns((f.step("constant", data.size, element_size=4, index=0), "?xi32"))
        self.gives([data], Bundle(f, constants=[data]))

    def test_an_initializer_keeps_a_constant_that_it_writes(self):
        # It names so many others that it frees those that it has only read.
        f, setup = Function(), Function()

        def constant(function, index):
            return function.step("constant", 1, element_size=4, index=index)

        setup.step("copy", constant(setup, 2), 0, constant(setup, 1), 0, 4, results=0)
        for index in range(2, 200):
            constant(setup, index)
        setup.add(constant(setup, 1), constant(setup, 3), into=constant(setup, 0))
        f.returns((constant(f, 0), "1xi32"))
        bundle = Bundle(f, constants=[i32([10 * i]) for i in range(200)])
        bundle.manifest["format_version"] = 2
        bundle.variant["initializer"] = setup.block
        self.gives([i32([50])], bundle)

    def test_profile(self):
        f = Function("?xi32")
        f.returns((f.add(f.add(*f.arguments * 2), f.arguments[0]), "?xi32"))
        a = i32(range(10000))
        lines = self.gives([3 * a], f, a, "--profile", "--benchmark=1")
        milliseconds, *rest = lines[1].split()
        self.assertEqual(rest[:3] + rest[4:5], ["100.0", "2", "-", "add"])
        self.assertAlmostEqual(float(rest[3]) * float(milliseconds) / 0.24, 1, delta=0.1)
        self.assertGreater(float(milliseconds), 0)
        self.assertIn('"min_ms"', lines[-1])


unittest.main()
