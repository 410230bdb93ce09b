"""The check of schedules can fail: each path finds a program that was damaged after scheduling."""

import pathlib
import re
import unittest

import vkrun
from paths import Failure, Trial
from races import find_race
from schedules import make_schedule


class Damage(unittest.TestCase):
    def apply(self, *traits):
        """Applies the first schedule that has these traits."""
        schedules = (make_schedule(number, 0, has_matrices=False) for number in range(10000))
        trial = Trial(next(s for s in schedules if s.traits >= set(traits)), pathlib.Path(), 120)
        trial.apply()
        return trial

    def assert_wrong(self, trial, pattern, replacement):
        for path in map(pathlib.Path, ["launch.mlir", "outlined.mlir"]):
            text, count = re.subn(pattern, replacement, path.read_text())
            self.assertGreater(count, 0)
            path.write_text(text)
        with self.assertRaisesRegex(Failure, "wrong"):
            trial.through_compiler("launch")
        with vkrun.Runner() as runner, self.assertRaisesRegex(Failure, "wrong"):
            trial.through_passes(runner)

    def test_another_op(self):
        trial = self.apply("softmax", "Linalg as loops", "fused in threads")
        self.assert_wrong(trial, "arith.divf", "arith.mulf")

    def test_race(self):
        self.apply("matmul", "promoted, all threads copy")
        program = pathlib.Path("unmapped.mlir").read_text()
        self.assertIn("memref.copy", find_race(program.replace("gpu.barrier", "")))


unittest.main()
