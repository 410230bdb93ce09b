"""Damaged bundles, and the choice of a variant."""

import fcntl
import json
import os
import pathlib
import subprocess
import unittest

from bundles import (
    ADD,
    WINDOWS,
    Bundle,
    Function,
    TestCase,
    Value,
    compile_kernel,
    i32,
    kernels,
    native,
    posix_only,
)

MANIFEST = pathlib.Path("bundle/manifest.json")


def answer(value=42):
    f = Function()
    return f.returns((f.step("write", value, element_size=4), "1xi32"))


def good():
    f = Function()
    f.returns((f.step("constant", 1, element_size=4, index=0), "1xi32"))
    return Bundle(f, constants=[i32([42])])


class Loading(TestCase):
    def test_json_as_editors_save_it(self):
        good().write(MANIFEST.parent)
        text = "\ufeff// é\n" + json.dumps(good().manifest, indent="\t")
        MANIFEST.write_text(text, encoding="utf-8", newline="\r\n")
        self.assertEqual(self.lines("bundle"), ["1xi32=42"])

    @posix_only
    def test_loading_waits_for_a_writer(self):
        good().write(MANIFEST.parent)
        directory = os.open("bundle", os.O_RDONLY)
        self.addCleanup(os.close, directory)
        fcntl.flock(directory, fcntl.LOCK_SH)
        self.assertEqual(self.lines("bundle", timeout=60), ["1xi32=42"])

        fcntl.flock(directory, fcntl.LOCK_EX)
        os.remove("bundle/0.bin")
        with subprocess.Popen(["tospirv-run", "bundle"], stdout=subprocess.PIPE) as reader:
            try:
                self.assertRaises(subprocess.TimeoutExpired, reader.wait, 2)
                Bundle(answer(7)).write(MANIFEST.parent)
            finally:
                fcntl.flock(directory, fcntl.LOCK_UN)
            self.assertEqual(reader.stdout.read(), b"1xi32=7\n")

    def test_bad_json(self):
        self.refuses(native("cannot read './manifest.json': No such file"), ".")
        good().write(MANIFEST.parent)
        nest = '{"steps": [{"op": "if", "blocks": [' * 10**4 + "]}]}" * 10**4
        for text, message in [
            ("", "manifest.json: not valid JSON"),
            (MANIFEST.read_text()[:-9], "not valid JSON: parse error at line 1"),
            ("[" * 10**5 + "]" * 10**5, "expected an object"),
            (MANIFEST.read_text().replace('"body"', f'"body": {nest}, "x"'), "more than 200 deep"),
        ]:
            MANIFEST.write_text(text)
            self.refuses(message, "bundle")

    def test_bad_fields(self):
        def refuses(message, choose, **fields):
            bundle = good()
            choose(bundle).update(fields)
            self.refuses(message, bundle)

        def top(bundle):
            return bundle.manifest

        def constant(bundle):
            return bundle.manifest["constants"][0]

        def add(bundle):
            return bundle.kernels[ADD]

        refuses("format version 3, but only versions 1 to 2 are known", top, format_version=3, x=0)
        refuses("unknown field 'x'; the fields are format_version, checksum, constants", top, x=0)
        refuses("the bundle has no variants", top, variants=[])
        refuses("variants[0]: the field 'target' is missing", top, variants=[{}])
        refuses("variants: expected a list", top, variants=3)
        refuses("constants[0].size: expected an integer from 0 to", constant, size=-1)
        refuses("constants[0].file: expected a string", constant, file=None)
        refuses("0.bin' has 4 bytes, but the manifest says 8", constant, size=8)
        refuses("zero bytes is too large", constant, file="", size=2**64 - 1)
        refuses(native("cannot read 'bundle/1.bin'"), constant, file="1.bin")
        refuses("'a/../../0.bin' does not name a file inside", constant, file="a/../../0.bin")
        refuses("'/add.spv' does not name a file inside", add, file="/add.spv")
        for name in ("..\\0.bin", "C:0.bin", "C:/0.bin", "\\0.bin", "0.bin:stream"):
            outside = f"'{name}' does not name a file inside the bundle: on Windows"
            refuses(outside if WINDOWS else f"cannot read 'bundle/{name}'", constant, file=name)
        refuses("'f32' is not one of index, i32", add, push_constants=["f32"])
        refuses("expected a list of three integers", add, workgroup_size=[1])
        refuses("kernel 'add': a workgroup size is 0", add, workgroup_size=[1, 0, 1])
        refuses("16 is not a multiple of 256", add, bindings=[{"access": "read", "offset": 16}])
        refuses("it uses binding 2, which the manifest does not list", add, bindings=[])
        refuses("it has no compute entry point 'other'", add, entry_point="other")
        refuses("it is SPIR-V 1.3, but the manifest says 1.0", add, spirv_version="1.0")
        refuses("add.spv': it is damaged: its checksum", add, checksum=1)
        refuses("0.bin' is damaged: its checksum", constant, checksum=1)
        refuses("manifest.json: it is damaged: its checksum", top, checksum=1)

    def test_bad_targets(self):
        for target, message in [
            ({"limits": {"storage_buffers": 3}}, "storage_buffers has 3, but must be at least 4"),
            ({"subgroup_size": 12}, "subgroup_size must be 0 or a power of two"),
            ({"subgroup_size_range": [64, 32]}, "must be the least and the greatest size"),
            ({"subgroup_size_range": [0, 32]}, "must be the least and the greatest size"),
            ({"subgroup_size_range": [32]}, "expected a list of two integers"),
            (
                {"subgroup_size": 8, "subgroup_size_range": [32, 64]},
                "or within subgroup_size_range",
            ),
            ({"costs": {"line": -1}}, "costs.line must not be negative"),
            ({"costs": {"line": "1"}}, "costs.line: expected a number"),
            ({"capabilities": []}, "capabilities must include Shader"),
            ({"quirks": {"fast_uniform_loads": 1}}, "expected true or false"),
        ]:
            bundle = good()
            bundle.variant["target"] = target
            self.refuses(message, bundle)

    def test_damaged_kernels(self):
        good().write(MANIFEST.parent)
        code = compile_kernel("add")
        for data, message in [
            (b"", "it is not a SPIR-V binary"),
            (b"text" * 9, "it is not a SPIR-V binary"),
            (code[:-4], "it is damaged or cut short"),
            (code[:40] + bytes(4), "it is damaged or cut short"),
        ]:
            MANIFEST.with_name("add.spv").write_bytes(data)
            self.refuses(message, "bundle")

    def test_bad_schedules(self):
        def refuses(message, build):
            f = Function("1xi32")
            build(f, f.arguments[0])
            self.refuses(message, f.returns())

        def escape(f, _):
            inside = []
            f.branch(1, lambda: inside.append(f.step("integer", value=1)) or [0], lambda: [0])
            f.step("truncate", *inside, bits=8)

        def redefine(f, a):
            f.block["steps"].append({"op": "integer", "value": 1, "results": [a]})

        def loop(first, second):
            def build(f, a):
                blocks = [f.nested(1, first), f.nested(1, second)]
                f.step("while", a, blocks=blocks)

            return build

        refuses("step 0 (dim): value 9 is not", lambda f, _: f.step("dim", Value(9), index=0))
        refuses("is not defined here", escape)
        refuses("value 0 is defined twice", redefine)
        refuses("are (integer), not (array)", lambda f, _: f.step("dim", 1, index=0))
        refuses("expected 1 results, found 0", lambda f, a: f.step("dim", a, index=0, results=0))
        refuses("bits must be from 1 to 64", lambda f, _: f.step("add", 1, 1, bits=65))
        refuses("element_size must be from 1 to 8", lambda f, _: f.step("write", element_size=9))
        refuses("there is no kernel 2", lambda f, _: f.step("launch", index=2))
        refuses("there is no constant 0", lambda f, _: f.step("constant", index=0, element_size=1))
        refuses("expected 2 blocks, found 0", lambda f, _: f.step("if", 1))
        refuses("second block's results are", lambda f, a: f.branch(1, lambda: [a], lambda: [1]))
        refuses("first result must be an integer", loop(lambda v: [v], lambda v: [v]))
        refuses("results are (integer), not (array)", loop(lambda v: [0, v], lambda _: [0]))
        self.refuses("two functions are named 'main'", Bundle(answer(), answer()))

    def test_the_first_variant_that_fits_is_taken(self):
        needs = {
            "the capability Kernel": {"capabilities": ["Kernel"]},
            "the extension SPV_NONE": {"extensions": ["SPV_NONE"]},
            "a fixed subgroup size of 3": {"subgroup_size": 3},
            "65536 invocations along one axis": {"workgroup_size": [1, 65536, 1]},
            "262144 invocations in a workgroup": {"workgroup_size": [64, 64, 64]},
            "1073741824 bytes of workgroup memory": {"workgroup_memory": 2**30},
            "8000 bytes of push constants": {"push_constants": ["i32"] * 2000},
        }
        reasons = [f"'{i}': kernel 'add' needs {need}" for i, need in enumerate(needs)]
        bundle = Bundle(answer())
        variants = bundle.manifest["variants"] = [
            {"target": {"name": str(i)}, "kernels": [kernels()[ADD] | fields]}
            for i, fields in enumerate(needs.values())
        ]
        variants.append(
            {"target": {"name": "m"}, "kernels": [kernels()[ADD] | {"language": "msl"}]}
        )
        done = self.tool(bundle)
        for reason in [*reasons, "'m': its kernels are in msl", "can run no target"]:
            self.assertIn(reason, done.stderr)

        variants += [bundle.variant, {"target": {"name": "last"}, "functions": [answer(7).json]}]
        self.assertEqual(self.lines(bundle), ["1xi32=42"])
        self.assertEqual(self.lines(bundle, "--target=last"), ["1xi32=7"])
        self.refuses("has no target 'x'; its targets are '0', '1'", bundle, "--target=x")

    def test_a_variant_that_counts_on_larger_limits_comes_last(self):
        bundle = Bundle(answer())
        bundle.variant["target"] = {"name": "wide", "limits": {"workgroup_count": [2**32 - 1] * 3}}
        self.assertEqual(self.lines(bundle), ["1xi32=42"])
        bundle.manifest["variants"].append({"target": {}, "functions": [answer(7).json]})
        self.assertEqual(self.lines(bundle), ["1xi32=7"])

    def test_a_driver_that_cuts_loops_runs_only_what_expects_it(self):
        device = json.loads(self.tool("--dump-target").stdout)
        cut = device["quirks"]["max_loop_iterations"]
        for assumed in (0, 65535, 65536):
            bundle = good()
            bundle.variant["target"] = device | {"quirks": {"max_loop_iterations": assumed}}
            if cut and assumed != cut:
                self.refuses(f"allows longer loops than the {cut} iterations", bundle)
            else:
                self.assertEqual(self.lines(bundle), ["1xi32=42"])

    def test_functions(self):
        other = answer(7)
        other.json["name"] = 'a "b"\n'
        self.assertEqual(self.lines(Bundle(answer(), other), '--function=a "b"\n'), ["1xi32=7"])
        self.refuses("no function 'f'; the functions are 'main', 'a", "bundle", "--function=f")
        self.refuses("no function 'main'; the bundle has only kernels", Bundle())


unittest.main()
