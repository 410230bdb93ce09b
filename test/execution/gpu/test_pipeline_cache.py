"""The pipeline cache with a driver that has a real one: RADV, with no hardware."""

import os
import pathlib
import subprocess
import unittest

import kernels
from bundles import Bundle, TestCase, identity

VARIABLES = "TOSPIRV_PIPELINE_CACHE", "XDG_CACHE_HOME", "HOME"


def start(chip="navi21", **variables):
    env = kernels.get_environment(kernels.fetch_driver(), kernels.CHIPS[chip])
    env = {name: value for name, value in env.items() if name not in VARIABLES} | variables
    command = ["tospirv-test-compile-kernels", "bundle"]
    return subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL)


class PipelineCache(TestCase):
    def setUp(self):
        super().setUp()
        Bundle(identity("i32")).write(pathlib.Path("bundle"))

    def load(self, chip="navi21", **variables):
        """Returns all the cache files that there are afterwards, with their inodes."""
        self.assertEqual(start(chip, **variables).wait(), 0)
        return {path: path.stat().st_ino for path in pathlib.Path().rglob("*.tospirv-cache*")}

    def test_the_driver_takes_its_data_back(self):
        first = self.load(TOSPIRV_PIPELINE_CACHE="cache")
        self.assertEqual(len(first), 1)
        # Had the driver compiled anything, its cache would have grown, and been written again.
        self.assertEqual(self.load(TOSPIRV_PIPELINE_CACHE="cache"), first)

    def test_damaged_and_foreign_files_are_replaced(self):
        (own,) = self.load(TOSPIRV_PIPELINE_CACHE="cache")
        (other,) = self.load("polaris10", TOSPIRV_PIPELINE_CACHE="cache").keys() - {own}
        good = own.read_bytes()
        for data in b"", good[:-1], good[:200].ljust(len(good), b"\xff"), other.read_bytes():
            own.write_bytes(data)
            damaged = own.stat().st_ino
            mended = self.load(TOSPIRV_PIPELINE_CACHE="cache")
            self.assertNotEqual(mended[own], damaged)
            self.assertEqual(own.stat().st_size, len(good))

    def test_processes_at_once(self):
        processes = [start(TOSPIRV_PIPELINE_CACHE="cache") for _ in range(6)]
        self.assertEqual([process.wait() for process in processes], [0] * 6)
        (file,) = pathlib.Path("cache").iterdir()
        before = {file: file.stat().st_ino}
        self.assertEqual(self.load(TOSPIRV_PIPELINE_CACHE="cache"), before)

    def test_the_folder(self):
        home, xdg = os.path.abspath("home"), os.path.abspath("xdg")
        for folders, variables in [
            ([], {}),
            ([], {"HOME": "relative"}),
            ([], {"HOME": home, "TOSPIRV_PIPELINE_CACHE": "off"}),
            (["home/.cache/tospirv/pipelines"], {"HOME": home, "TOSPIRV_PIPELINE_CACHE": ""}),
            (["home/.cache/tospirv/pipelines"], {"HOME": home, "XDG_CACHE_HOME": "relative"}),
            (["xdg/tospirv/pipelines"], {"HOME": home, "XDG_CACHE_HOME": xdg}),
            (["my földer"], {"XDG_CACHE_HOME": xdg, "TOSPIRV_PIPELINE_CACHE": "my földer"}),
        ]:
            files = self.load(**variables)
            self.assertEqual([str(file.parent) for file in files], folders, variables)
            for file in files:
                file.unlink()


unittest.main()
