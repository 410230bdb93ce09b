"""The count of cache lines, on kernels in GLSL whose accesses are known."""

import functools
import pathlib
import subprocess
import unittest

import numpy as np

import cache_lines
import subgroups
from launches import Launch
from spirv_module import Module

LINE, LANES, INVOCATIONS = 128, 32, 64
SHADER = """#version 450
layout(local_size_x = %d) in;
layout(binding = 0) readonly buffer Floats { float x[]; };
layout(binding = 0) readonly buffer Vectors { vec4 wide[]; };
layout(binding = 1) readonly buffer Indices { uint indices[]; };
layout(binding = 2) writeonly buffer Results { float y[]; };
layout(push_constant) uniform Sizes { uint n; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  float sum = 0;
  %s
  y[i] = sum;
}
"""


@functools.cache
def compile_body(body):
    pathlib.Path("a.comp").write_text(SHADER % (INVOCATIONS, body))
    subprocess.run(["glslangValidator", "--quiet", "-V", "a.comp", "-o", "a.spv"], check=True)
    # Like the compiler's kernels, this one must keep its values in phis, not in variables.
    subprocess.run(["spirv-opt", "-O", "a.spv", "-o", "b.spv"], check=True)
    return Module("b.spv")


def trace(body, n=0):
    launch = Launch(0, (100, 1, 1), (n,))
    return subgroups.trace(compile_body(body), launch, [INVOCATIONS, 1, 1], LANES)


def measure_loads(body, n=0):
    return cache_lines.measure(trace(body, n), LINE)[0, False]


class CacheLines(unittest.TestCase):
    def test_ratios(self):
        for body, n, ratio in [
            ("sum = x[i];", 0, 1),
            ("sum = x[n];", 5, 1),
            ("sum = x[i ^ n];", 21, 1),
            ("sum = x[i * n];", 2, 2),
            ("sum = x[i * n];", 64, 32),
            ("sum = dot(wide[i], wide[i]);", 0, 1),
            ("sum = dot(wide[i * n], wide[i * n]);", 16, 8),
            # Where a run starts is not the kernel's choice.
            ("sum = x[i + n];", 3, 1),
            ("uint j = i / 8 * n + i % 8; sum = dot(wide[j], wide[j]);", 1001, 1),
            # Runs of half a line.
            ("sum = x[i / 16 * n + i % 16];", 1024, 2),
            # Only the active lanes count.
            ("if (i % 32 < 4) sum = x[i * n];", 64, 4),
            ("if (i % 32 < 4) sum = x[i * n]; else sum = x[i];", 64, 2.5),
        ]:
            with self.subTest(body, n=n):
                self.assertEqual(measure_loads(body, n).ratio, ratio)

    def test_loops_are_weighted(self):
        body = "sum = x[i * 64]; for (uint k = 0; k < n; k += 64) { sum += x[i + k]; barrier(); }"
        for trips in (0, 1, 4, 5, 1000):
            with self.subTest(trips):
                events = trace(body, 64 * trips)
                arrays = cache_lines.measure(events, LINE)
                self.assertEqual(arrays[0, False].ratio, (32 + trips) / (1 + trips))
                self.assertEqual(cache_lines.count_bytes(events, arrays), LINE * (trips + 2))
                barriers = [e.weight[0] for e in events if isinstance(e, subgroups.Barrier)]
                self.assertEqual(sum(barriers), trips)

    def test_data_is_unknown(self):
        self.assertTrue(measure_loads("sum = x[indices[i]];").has_unknown_address)
        both = measure_loads("if (indices[i] > 0) sum = x[i * n]; else sum = 2 * x[i];", 3)
        self.assertEqual((both.ratio, both.has_unknown_address), (2, False))
        body = "uint j = i; if (indices[i] > 0) { j = i * n; y[0] = 1; } sum = x[j];"
        self.assertTrue(measure_loads(body, 3).has_unknown_address)

    def test_against_sets_of_bytes(self):
        rng = np.random.default_rng(0)
        for size in (1, 4, 12, 16):
            offsets = rng.integers(0, 200, (100, LANES)) * min(size, 4)
            mask = rng.random(offsets.shape) < 0.5
            counts = cache_lines.count(offsets, mask, size, LINE)
            for lanes, active, touched, least, distinct in zip(offsets, mask, *counts):
                taken = {offset + i for offset in lanes[active] for i in range(size)}
                self.assertEqual((touched, distinct), (len({b // LINE for b in taken}), len(taken)))
                self.assertTrue(distinct / LINE <= least <= touched)


if __name__ == "__main__":
    unittest.main()
