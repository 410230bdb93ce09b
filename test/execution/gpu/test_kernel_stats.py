"""tospirv-run --kernel-stats, on RADV with no hardware."""

import json
import os
import pathlib
import re
import subprocess
import unittest

import kernels
import vulkan_env
from bundles import Bundle, TestCase, identity

PROGRAMS = kernels.ROOT / "benchmarks/programs/gpu"


def on_chip(name):
    # This keeps the validation layer, but not its bounds checks, which need memory on the device.
    chip = kernels.get_environment(kernels.fetch_driver(), kernels.CHIPS[name])
    return {"env": os.environ | chip | {"VK_LAYER_ENABLES": "", "VK_LAYER_GPUAV_ENABLE": "0"}}


class KernelStats(TestCase):
    def report(self, *arguments, chip="navi21"):
        return json.loads("\n".join(self.lines(*arguments, "--kernel-stats=json", **on_chip(chip))))

    def test_text(self):
        text = "\n".join(
            self.lines(PROGRAMS / "add_4096.mlir", "--kernel-stats", **on_chip("navi21"))
        )
        self.assertRegex(text, r"^elementwise_0 \(kernel_0.spv\), workgroups of \d+ x 1 x 1\n")
        self.assertRegex(text, r"\n  #tospirv.\w+<.*\n  [\w ]+, with subgroups of \d+\n")
        self.assertRegex(text, r"\n    VGPRs +[1-9]\d*\n")
        self.assertNotIn("s_endpgm", text)

    def test_fast_math_gives_native_instructions(self):
        body = "%r0 = math.absf %x : !t\n"
        for n, name in enumerate(["log", "sin", "cos", "tanh"]):
            body += f"%r{n + 1} = math.{name} %r{n} : !t\n"
        source = pathlib.Path("functions.mlir")
        source.write_text(
            f"!t = tensor<65536xf32>\nfunc.func @main(%x: !t) -> !t {{\n{body}return %r4 : !t\n}}"
        )
        exact, fast = (
            self.lines(
                source.resolve(), "--kernel-stats", "--disassemble", *flags, **on_chip("navi21")
            )
            for flags in ([], ["--fast-math"])
        )
        for instruction in "v_log_f32", "v_sin_f32", "v_cos_f32", "v_exp_f32":
            self.assertIn(instruction, "".join(fast))
            self.assertNotIn(instruction, "".join(exact))
        self.assertLess(3 * len(fast), len(exact))

    def test_json(self):
        report = self.report(Bundle(identity("i32")), chip="polaris10")
        self.assertIn("POLARIS10", report["device"])
        add, check = report["kernels"]
        self.assertEqual((add["name"], add["workgroup_size"]), ("add", [64, 1, 1]))
        self.assertEqual(check["file"], "check.spv")
        (executable,) = add["executables"]
        self.assertEqual(executable["subgroup_size"], 64)
        self.assertEqual(executable["statistics"]["Spilled VGPRs"], 0)
        self.assertNotIn("disassembly", executable)

    def test_disassembly(self):
        bundle = Bundle(identity("i32"))
        (executable,) = self.report(bundle, "--disassemble")["kernels"][0]["executables"]
        self.assertRegex(executable["disassembly"], re.compile(r"buffer_store.*s_endpgm", re.S))
        lines = self.lines(bundle, "--kernel-stats", "--disassemble", **on_chip("navi21"))
        self.assertEqual(sum("s_endpgm" in line for line in lines), 2)

    def test_required_subgroup_size(self):
        bundle = Bundle(identity("i32"))
        for size in (32, 64):
            bundle.kernels[0]["subgroup_size"] = size
            (executable,) = self.report(bundle)["kernels"][0]["executables"]
            self.assertEqual(executable["subgroup_size"], size)

    def test_each_chip_takes_its_own_portable_variant(self):
        program = PROGRAMS / "softmax_4096.mlir"
        command = ["tospirv-compile", program, "-o", "portable", "--target=vulkan-portable"]
        subprocess.run(command, check=True)
        for chip, size in (("navi21", 32), ("navi31", 32), ("polaris10", 64)):
            chosen = self.report("portable", chip=chip)["kernels"]
            named = self.report("portable", f"--target=vulkan-portable-{size}", chip=chip)
            self.assertEqual([k["file"] for k in chosen], [k["file"] for k in named["kernels"]])
            self.assertEqual(chosen[0]["executables"][0]["subgroup_size"], size)

    def test_errors(self):
        bundle = Bundle(identity("i32")).write(pathlib.Path("bundle"))
        self.refuses("--disassemble requires --kernel-stats", bundle, "--disassemble")
        self.refuses("--kernel-stats: xml not in {text,json}", bundle, "--kernel-stats=xml")
        self.refuses("excludes --kernel-stats", bundle, "--kernel-stats", "--input=i32=1")

        self.refuses(
            "has no memory, and can only compile", bundle, "--input=i32=1", **on_chip("navi21")
        )

        lavapipe = vulkan_env.find(pathlib.Path("/usr"), "share/vulkan/icd.d/lvp_icd*.json")
        env = os.environ | {"VK_DRIVER_FILES": str(lavapipe)}
        message = "gives no statistics of kernels, since it lacks VK_KHR_pipeline_executable_prop"
        self.refuses(message, bundle, "--kernel-stats", env=env)

        # The first kernel is sound, and nothing is printed of it.
        (bundle / "check.spv").write_bytes(b"damaged")
        self.refuses(
            "cannot load 'bundle/check.spv'", bundle, "--kernel-stats", **on_chip("navi21")
        )

    def test_feature_is_no_capability(self):
        target = subprocess.check_output(["tospirv-run", "--dump-target"], **on_chip("navi21"))
        self.assertNotIn("ExecutableInfo", json.loads(target)["capabilities"])


if __name__ == "__main__":
    unittest.main()
