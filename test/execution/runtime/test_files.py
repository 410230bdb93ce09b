"""Inputs and outputs: .npy files, inline values, and failed writes."""

import os
import pathlib
import pty
import subprocess
import unittest

import numpy as np

from bundles import (
    WINDOWS,
    Bundle,
    Function,
    TestCase,
    i32,
    identity,
    npy,
    posix_only,
    windows_only,
)

TYPES = {"i1": "?", "i8": "i1", "i16": "i2", "i32": "i4", "i64": "i8", "index": "i8"}
TYPES |= {"f16": "f2", "f32": "f4", "f64": "f8", "complex<f32>": "c8", "complex<f64>": "c16"}
TYPES |= {"ui8": "u1", "ui16": "u2", "ui32": "u4", "ui64": "u8"}


def header(text, data=b""):
    return b"\x93NUMPY\1\0" + len(text).to_bytes(2, "little") + text.encode() + data


class Files(TestCase):
    def test_every_type_in_every_layout(self):
        arrays = [np.arange(-5, 19).reshape(2, 3, 1, 4).astype(code) for code in TYPES.values()]
        arrays = [a * (1 + 2j) if a.dtype.kind == "c" else a for a in arrays]
        f = identity(*(f"2x3x1x4x{name}" for name in TYPES))
        for version, order, layout in [(1, "<", "C"), (2, ">", "C"), (3, "<", "F"), (1, ">", "F")]:
            saved = [a.astype(a.dtype.newbyteorder(order), order=layout) for a in arrays]
            self.gives(arrays, f, *(npy(a, version=(version, 0)) for a in saved))

    def test_scalars_empty_arrays_and_other_spellings(self):
        f = identity("f32", "0x3xf32", "2xi8", "1xbf16", "2xi1")
        terse = header('{"shape":(2L,),"fortran_order":False,"descr":"b1"}', b"\2\0")
        inputs = [np.array(1.5, "f4"), np.zeros((0, 3), "f4"), np.array([255, 1], "u1")]
        self.assertEqual(
            self.lines(f, *inputs, np.array([0x3FC0], "u2").view("V2"), terse),
            ["f32=1.5", "0x3xf32=", "2xi8=-1,1", "1xbf16=1.5", "2xi1=1,0"],
        )

    def test_inline_values(self):
        cases = {
            "2x2xf32=1, 2.5 -3e2,+0.1": "2x2xf32=1,2.5,-300,0.1",
            "4xf64=nan,-inf,-0,5e-324": "4xf64=nan,-inf,-0,5e-324",
            "3xf16=0.1,65504,6e-8": "3xf16=0.099975586,65504,5.9604645e-08",
            "3xbf16=1.00390625,1.01171875,nan": "3xbf16=1,1.015625,nan",
            "3xi8=-128,255,7": "3xi8=-128,-1,7",
            "i64=-9223372036854775808": "i64=-9223372036854775808",
            "3xindex=-4": "3xindex=-4,-4,-4",
            "2xi1=true,0": "2xi1=1,0",
            "0xi16=": "0xi16=",
            "2xi1=True,False": "2xi1=1,0",
            "2xui64=18446744073709551615,0": "2xui64=18446744073709551615,0",
            "3xcomplex<f32>=1, -2j, (1e+3 - 2.5e-1j)": "3xcomplex<f32>=1+0j,0-2j,1000-0.25j",
            "complex<f16>=inf+0.1j": "complex<f16>=inf+0.099975586j",
            "3xf8E4M3FN=0.3,-448,nan": "3xf8E4M3FN=0.3125,-448,nan",
            "3xi8=[1, 2, 3]": "3xi8=1,2,3",
            "2x2xi8=[[1,2],[3,4]]": "2x2xi8=1,2,3,4",
            "2x2xi16=[1 2][3 4]": "2x2xi16=1,2,3,4",
            "2x2xi32=[1,2,3,4]": "2x2xi32=1,2,3,4",
            "1025xi8=1": "1025xi8=" + "1," * 1024 + "...",
        }
        f = identity(*(text.split("=")[0] for text in cases))
        self.assertEqual(self.lines(f, *(f"--input={text}" for text in cases)), [*cases.values()])

    def test_floats_are_rounded_once(self):
        """Each is beside a tie, by less than an f32 or even an f64 can tell."""
        nudge = "0" * 20 + "1"
        cases = {
            "2xbf16=1.00390626,-1.01171874": "2xbf16=1.0078125,-1.0078125",
            f"bf16=1.00390625{nudge}": "bf16=1.0078125",
            f"2xf16=1.00048828125,1.00048828125{nudge}": "2xf16=1,1.0009766",
            f"f16=65519.{'9' * 20}": "f16=65504",
            f"2xf8E5M2=0.{'9' * 20},{'0' * 20}1.125{nudge}e0": "2xf8E5M2=1,1.25",
            f"2xf8E8M0FNU=1e-999,2.{'9' * 20}": "2xf8E8M0FNU=5.877472e-39,2",
            f"f32=-16777217.{nudge}": "f32=-16777218",
            f"2xf64=0.1,9007199254740993.{nudge}": "2xf64=0.1,9007199254740994",
            f"2xf8E4M3FN=1.0625,1.0625{nudge}": "2xf8E4M3FN=1,1.125",
        }
        f = identity(*(text.split("=")[0] for text in cases))
        self.assertEqual(self.lines(f, *(f"--input={text}" for text in cases)), [*cases.values()])

    def test_every_f16(self):
        """Each is printed, and the ties between them are read."""
        halves = np.arange(0x7C00, dtype="u2").view("f2")
        parts = np.split(np.concatenate([halves, -halves]), 62)
        lines = self.lines(identity(*["?xf16"] * len(parts)), *parts)
        printed = [np.array(line.split("=")[1].split(","), "f4") for line in lines]
        np.testing.assert_array_equal(
            np.array(printed).view("u4"), np.array(parts, "f4").view("u4")
        )
        # A command line of Windows has room for no more.
        ties = ((halves[:-1].astype("f8") + halves[1:]) / 2)[::93]
        ties = np.append(ties, [1.5 * 2**-24, 2**-14 - 2**-25, 2047.5, np.inf])
        text = ",".join(f"{tie:.30g}" for tie in ties)
        self.gives([ties.astype("f2")], identity("?xf16"), f"--input={text}")

    def test_floats_underflow_to_zero(self):
        types = [f"3x{name}" for name in ("f8E5M2", "f16", "bf16", "f32", "f64")]
        self.assertEqual(
            self.lines(identity(*types), *["--input=1e-999,-1e-999,2e-324"] * len(types)),
            [f"{name}=0,-0,0" for name in types],
        )
        self.assertEqual(
            self.lines(identity("2xf32", "2xbf16"), "--input=1e-50,8e-46", "--input=4e-41,5e-41"),
            ["2xf32=0,1e-45", "2xbf16=0,9.1835e-41"],
        )

    def test_values_without_a_type(self):
        cases = [
            ("i1", "True", "i1=1"),
            ("f32", "-1.5", "f32=-1.5"),
            ("?xindex", "[1,2,3]", "3xindex=1,2,3"),
            ("?xi8", "1,2", "2xi8=1,2"),
            ("?xi8", "[]", "0xi8="),
            ("2x2xf16", "1", "2x2xf16=1,1,1,1"),
            ("?x?x2xf64", "[[[1. 2.]\n [3. nan]]]", "1x2x2xf64=1,2,3,nan"),
            ("?x1xcomplex<f32>", "[[1. +2.j], [3j]]", "2x1xcomplex<f32>=1+2j,0+3j"),
        ]
        types, texts, printed = zip(*cases)
        self.assertEqual(self.lines(identity(*types), *(f"--input={t}" for t in texts)), [*printed])
        self.refuses("expected 3xf32, found 2xf32", identity("3xf32"), "--input=[1,2]")

    def test_integers_of_one_width_suit_each_other(self):
        f = identity("2xui8", "2xi8")
        self.assertEqual(
            self.lines(f, "--input=2xi8=1,-1", "--input=2xui8=1,255"), ["2xui8=1,255", "2xi8=1,-1"]
        )
        self.assertEqual(self.lines(identity("1xindex"), np.array([7], "u8")), ["1xindex=7"])
        self.gives(
            [np.array([255], "u1")], Function("mutable 1xui8").returns(), np.array([-1], "i1")
        )

    def test_bad_inline_values(self):
        for text, message in {
            "2xf31=1": "'2xf31' is not a type such as 2x3xf32",
            "3xi8=1,2": "expected 3 values, or one for all, but found 2",
            "i8=256": "'256' is not a value of type i8",
            "i8=-129": "'-129' is not a value of type i8",
            "f16=70000": "'70000' is not a value of type f16",
            "bf16=3.4e38": "'3.4e38' is not a value of type bf16",
            "f32=3.5e38": "'3.5e38' is not a value of type f32",
            "f64=-1e999": "'-1e999' is not a value of type f64",
            "f8E5M2=1e999": "'1e999' is not a value of type f8E5M2",
            "f32=0x3f800000": "'0x3f800000' is not a value of type f32",
            "2xi8=1,,2": "a value is missing before a comma",
            "ui8=-1": "'-1' is not a value of type ui8",
            "2xcomplex<f32>=1+2j 3+4j": "write 1+2j, with commas between values",
            "3xi8=[1]": "expected 3 values, but found 1",
            "2x3xi8=[[1,2],[3,4],[5,6]]": "the brackets hold 3x2xi8, not 2x3xi8",
            "[[1,2],[3]]": "the lists in brackets differ in length or depth",
            "[1,[2]]": "the lists in brackets differ in length or depth",
            "[1,2": "a '[' is never closed",
            "1,2]": "a ']' has no '[' before it",
            "[" * 100: "brackets are nested more than 64 deep",
            "f32=1": "expected i8, found f32; write i8 in the value, or leave its type out",
            "2xi8=,1": "a value is missing before a comma",
            "f32=1.5.": "'1.5.' is not a value of type f32",
            "index=2147483648": "'2147483648' is not a value of type index",
            "2000000000xf64=0": "an inline array may have at most 1073741824 bytes",
        }.items():
            self.refuses(message, identity("i8"), f"--input={text}")

    def test_bad_files(self):
        good = npy(i32([1, 2, 3]))
        huge = "{'descr': '<f8', 'fortran_order': False, 'shape': (2000000000,)}"
        for data, message in [
            (b"", "input2.npy: it is not a .npy file"),
            (good[:20], "it is cut short"),
            (good[:-1], "it is cut short"),
            (header(huge), "it is cut short"),
            (good.replace(b"NUMPY\1", b"NUMPY\4"), "it has version 4 of the .npy format"),
            (b"\x93NUMPY\2\0\0\0\0\1", "its header is over the limit of 65536 bytes"),
            (header("{'descr': '<f4'}"), "its header is damaged"),
            (npy(np.array(["1"])), "its elements are '<U1', not numbers"),
            (npy(np.zeros(3, "i4,i4")), "it holds records"),
            (npy(np.array([2**31])), "the index 2147483648 does not fit in 32 bits"),
            (npy(np.array([2**64 - 1], "u8")), "the index 18446744073709551615 does not fit"),
        ]:
            self.refuses(message, identity("?xindex"), data)
        np.savez("all.npz", [1])
        self.refuses(
            "as a .npz file is; give each array as a .npy file", identity("i8"), "--input=all.npz"
        )
        self.refuses("cannot read 'no.npy': No such file", identity("i8"), "--input=no.npy")

    def test_wrong_inputs(self):
        f, a = identity("2x?xf32", "i1"), "--input=2x1xf32=0"
        self.refuses("'main' takes 2 arguments (2x?xf32, i1), but was given 1", f, a)
        self.refuses("argument 1 of 'main': expected i1, found 2x1xf32", f, a, a)
        self.refuses("expected 2x?xf32, found 3x1xf32", f, "--input=3x1xf32=0", a)
        remedy = "convert the array with .astype('float32') before saving it"
        self.refuses(f"expected 2x?xf32, found 2x1xf64; {remedy}", f, np.zeros((2, 1)), a)

    def test_names_in_no_code_page(self):
        name = "é模型😀 [a]"
        Bundle(identity("1xi32")).write(pathlib.Path(name))
        np.save(f"{name}/{name}.npy", i32([4]))
        self.lines(os.path.abspath(name), f"--input={name}/{name}.npy", f"--output={name}.npy")
        self.assertEqual(np.load(f"{name}.npy"), 4)
        self.refuses(f"cannot read '{name}2.npy': No such file", name, f"--input={name}2.npy")

    def test_a_terminal_shows_any_character(self):
        terminal, end = pty.openpty()
        self.addCleanup(os.close, terminal)
        streams = {"stdin": end, "stdout": end, "stderr": end}
        with subprocess.Popen(["tospirv-run", "éж.mlir"], **streams):
            os.close(end)
            shown = b""
            while b"No such" not in shown:
                shown += os.read(terminal, 1000)
        self.assertIn("'éж.mlir'", shown.decode())

    def test_standard_streams_are_binary(self):
        Bundle(identity("?xui8", "i8")).write(pathlib.Path("bundle"))
        data = npy(np.frombuffer(b"\n\r\n\x1a\0\xff", "u1"))
        command = ["tospirv-run", "bundle", "--input=/dev/stdin", "--input=7"]
        printed = subprocess.check_output([*command, "--output=/dev/stdout"], input=data)
        self.assertEqual(printed, data + b"i8=7\n")

    @windows_only
    def test_paths_of_windows(self):
        server = pathlib.Path(os.environ["WINEPREFIX"], "dosdevices/unc/tests")
        server.mkdir(parents=True, exist_ok=True)
        share = server / pathlib.Path.cwd().name
        share.symlink_to(os.getcwd())
        self.addCleanup(share.unlink)
        Bundle(identity("i32", "i32")).write(pathlib.Path("bundle"))
        np.save("1", i32(4))
        for folder in (".", "Z:" + os.getcwd().replace("/", "\\"), rf"\\tests\{share.name}"):
            inputs = [rf"--input={folder}\1.npy"] * 2
            self.lines(f"{folder}\\bundle\\", *inputs, rf"--output={folder}\2.npy", "--output=NUL")
            self.assertEqual(np.load("2.npy"), 4)
            os.remove("2.npy")
            self.assertCountEqual(os.listdir(), ["bundle", "1.npy"])

    @posix_only
    def test_odd_paths(self):
        name = "[a, b] $(c)=é"
        pathlib.Path(name).write_bytes(npy(i32([4])))
        os.symlink(name, "link.npy")
        f = Function("1xi32")
        f.returns(*[(f.add(*f.arguments * 2), "1xi32")] * 2)
        self.lines(f"--input={name}", f, "--output=link.npy", "--output=/dev/null")
        self.assertEqual(np.load(name), 8)
        self.assertCountEqual(os.listdir(), [name, "bundle", "link.npy"])

    def test_wrong_outputs(self):
        run = [identity("i8", "i8"), "--input=i8=1", "--input=i8=2", "--output=a"]
        self.refuses("there are 3 --output files", *run, "--output=b", "--output=c")
        self.refuses("two outputs are both './a'", *run, "--output=./a")
        self.refuses("cannot write 'no/b': its directory does not exist", *run, "--output=no/b")
        self.refuses("cannot write '.': it is a directory", *run, "--output=.")
        self.assertEqual(os.listdir(), ["bundle"])
        if not WINDOWS:
            os.symlink("no/../loop", "loop")
            self.refuses("too many levels of symbolic links", *run, "--output=loop")

    def test_a_failed_write_changes_no_output(self):
        pathlib.Path("a").write_text("earlier")
        run = [identity("i8", "i8"), "--input=i8=1", "--input=i8=2", "--output=a"]
        Bundle(run[0]).write(pathlib.Path("bundle"))
        if not WINDOWS:
            self.refuses("No space left on device", *run, "--output=/dev/full")
        for arguments in (["bundle", *run[1:]], ["--version"]):
            with open("/dev/full", "w") as full:
                command = ["tospirv-run", *arguments]
                done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
            self.assertIn("cannot write to standard output", done.stderr)
            self.assertEqual(done.returncode, 1)
        self.assertEqual(pathlib.Path("a").read_text(), "earlier")
        self.assertCountEqual(os.listdir(), ["a", "bundle"])

    @posix_only
    def test_a_kill_changes_no_output(self):
        pathlib.Path("a").write_text("earlier")
        os.mkfifo("pipe")
        Bundle(identity("i8", "?xi8")).write(pathlib.Path("bundle"))
        run = ["bundle", "--input=i8=1", "--input=4000000xi8=2", "--output=a", "--output=pipe"]
        # It writes the first output, and then cannot finish the second.
        with subprocess.Popen(["tospirv-run", *run]) as process, open("pipe", "rb"):
            process.kill()
        self.assertEqual(pathlib.Path("a").read_text(), "earlier")

    def test_what_an_output_keeps(self):
        pathlib.Path("private").touch(0o600)
        pathlib.Path("log").write_text("earlier")
        # Wine does not show the host's links as links.
        link = "new" if WINDOWS else "link"
        os.symlink("new", "link")
        Bundle(identity("i8", "i8", "i8", "i8")).write(pathlib.Path("bundle"))
        outputs = [f"--output={name}" for name in ("private", link, "/dev/stdout")]
        with open("log", "a") as log:
            command = ["tospirv-run", "bundle", *["--input=i8=1"] * 4, *outputs]
            subprocess.run(command, stdout=log, check=True)
        # From an access control list, Wine gets back only who has no access.
        mask = 0o007 if WINDOWS else 0o777
        self.assertEqual(os.stat("private").st_mode & mask, 0o600 & mask)
        array = pathlib.Path("new").read_bytes()
        self.assertEqual(pathlib.Path("log").read_bytes(), b"earlier" + array + b"i8=1\n")


unittest.main()
