"""Launches that claim so many operations that the runtime cuts them into pieces."""

import json
import math
import pathlib
import subprocess
import unittest

import numpy as np

from bundles import READ, WRITE, Bundle, Function, TestCase, i32, kernel

# More than 1024 submissions should have, so each piece is as small as it may be: 256 workgroups.
MANY = 2**60


def launching(f, own_kernel, *operands):
    """Returns a bundle of `f`, which launches the kernel and claims MANY operations for it."""
    about = {"ops": "claimed", "shapes": "", "values": f.operands([MANY, 0])}
    f.step("launch", *operands, index=0, results=0, description=about)
    bundle = Bundle(f.returns())
    bundle.kernels[:] = [own_kernel]
    bundle.manifest["format_version"] = 2
    return bundle


def grid(x, y, z):
    """Returns a bundle that launches so many workgroups of grid.comp, and cells for it."""
    f = Function("mutable ?xi32", "i32")
    fields = {
        "workgroup_size": [2, 2, 1],
        "bindings": [{"access": "read_write"}, READ],
        "push_constants": ["i32", "i32"],
        "assertions": ["a cell has failed"],
    }
    bundle = launching(f, kernel("grid", **fields), x, y, z, *f.arguments, 2 * x, 2 * y)
    return bundle, np.zeros(4 * x * y * z, np.int32)


class Watchdog(TestCase):
    def test_each_workgroup_runs_once(self):
        for sizes, pieces in [
            ((256, 1, 1), 1),
            ((700, 1, 1), 3),
            ((1, 700, 1), 3),
            ((30, 21, 1), 3),
            ((300, 2, 1), 4),
            ((5, 7, 17), 3),
            ((20, 20, 2), 4),
            ((257, 2, 2), 8),
        ]:
            with self.subTest(sizes):
                bundle, cells = grid(*sizes)
                report = self.benchmark([i32(range(1, cells.size + 1))], bundle, cells, i32(0))
                self.assertEqual(report["launches"], pieces)
                self.assertGreaterEqual(report["command_buffers"], pieces)

    def test_any_piece_can_fail(self):
        bundle, cells = grid(700, 1, 1)
        for fault in (1, 700, cells.size):
            self.refuses("error: a cell has failed", bundle, cells, i32(fault))

    def test_the_pieces_are_one_row_of_a_profile(self):
        bundle, cells = grid(30, 21, 1)
        expected = [i32(range(1, cells.size + 1))]
        lines = self.gives(expected, bundle, cells, i32(0), "--profile", "--trace=trace.json")
        (row,) = [line.split() for line in lines if "claimed" in line]
        self.assertEqual(row[2], "3")
        events = json.loads(pathlib.Path("trace.json").read_text())["traceEvents"]
        pieces = [event for event in events if event["ph"] == "X"]
        self.assertEqual([piece["args"]["workgroups"][1] for piece in pieces], [8, 8, 5])
        # The operations count once, and not for each piece.
        rate = MANY / sum(piece["dur"] for piece in pieces) / 1e3
        self.assertTrue(math.isclose(pieces[0]["args"]["gflops_per_second"], rate, rel_tol=1e-3))

    def test_a_kernel_that_counts_the_workgroups_is_not_cut(self):
        f = Function("mutable 700xi32")
        bundle = launching(f, kernel("workgroups", bindings=[WRITE]), 700, 1, 1, *f.arguments)
        report = self.benchmark([i32([700] * 700)], bundle, "--input=700xi32=0")
        self.assertEqual(report["launches"], 1)

    def test_a_loop_of_unknown_length_counts_as_work(self):
        f = Function("mutable 1xi32")
        for _ in range(100):
            f.step("launch", 1, 1, 1, *f.arguments, index=0, results=0)
        bundle = Bundle(f.returns())
        bundle.kernels[:] = [kernel("next_multiple", bindings=[{"access": "read_write"}])]
        report = self.benchmark([i32([700])], bundle, i32([0]))
        self.assertEqual(report["command_buffers"], 4)

    def test_a_compiled_program(self):
        for batch in "900", "?":
            with self.subTest(batch):
                self.check_product(f"tensor<{batch}x9x9xf32>")

    def check_product(self, batch):
        pathlib.Path("product.mlir").write_text(f"""
            !batch = {batch}
            func.func @main(%a: !batch, %b: !batch) -> !batch {{
              %c = linalg.batch_matmul ins(%a, %b : !batch, !batch) outs(%a : !batch) -> !batch
              return %c : !batch
            }}""")
        subprocess.run(["tospirv-compile", "product.mlir", "-o", "product"], check=True)
        a, b = np.random.default_rng(0).integers(-9, 9, (2, 900, 9, 9)).astype(np.float32)
        whole = self.benchmark([a @ b + a], "product", a, b)["launches"]

        path = pathlib.Path("product/manifest.json")
        manifest = json.loads(path.read_text())
        del manifest["checksum"]
        body = manifest["variants"][0]["functions"][0]["body"]
        for step in body["steps"]:
            if "description" in step:
                step["description"]["values"][0] = 9999
        body["steps"].insert(0, {"op": "integer", "value": MANY, "results": [9999]})
        path.write_text(json.dumps(manifest))
        self.assertGreater(self.benchmark([a @ b + a], "product", a, b)["launches"], whole)


unittest.main()
