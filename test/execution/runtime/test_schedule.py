"""Each op of the schedule, and each error that only running it can find."""

import itertools
import operator
import unittest

import numpy as np

from bundles import ADD, CHECK, FEATURES, READ, WRITE, Bundle, Function, TestCase, i32, kernel


def signed(value, bits):
    return (value + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


def quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


SIGNED = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div_s": quotient,
    "rem_s": lambda a, b: a - b * quotient(a, b),
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "shr_s": lambda a, b: a >> (b if 0 <= b < 64 else 64),
    "min_s": min,
    "max_s": max,
    "eq": lambda a, b: -(a == b),
    "ne": lambda a, b: -(a != b),
    "lt_s": lambda a, b: -(a < b),
    "le_s": lambda a, b: -(a <= b),
}
UNSIGNED = {
    "div_u": operator.floordiv,
    "rem_u": operator.mod,
    "shl": lambda a, b: a << min(b, 64),
    "shr_u": lambda a, b: a >> min(b, 64),
    "min_u": min,
    "max_u": max,
    "lt_u": lambda a, b: -(a < b),
    "le_u": lambda a, b: -(a <= b),
}


class Schedule(TestCase):
    def test_integers(self):
        f, values, expected = Function(), [], []
        for bits in (1, 8, 64):
            edges = {signed(v, bits) for v in (0, 1, -1, 7, -9, bits, 2 ** (bits - 1))}
            for op, a, b in itertools.product(SIGNED | UNSIGNED, edges, edges):
                if b == 0 and op[:3] in ("div", "rem"):
                    continue
                width = {} if op[:2] in ("eq", "ne", "lt", "le") else {"bits": bits}
                values.append(f.step(op, a, b, **width))
                exact = SIGNED[op](a, b) if op in SIGNED else UNSIGNED[op](a % 2**bits, b % 2**bits)
                expected.append(signed(exact, bits))
        values += [f.step("truncate", 0x1FE, bits=8), f.step("zero_extend", -2, bits=8)]
        values += [f.step("select", 2, 10, 20), f.step("select", 0, 10, 20)]
        f.returns((f.step("write", *values, element_size=8), "?xi64"))
        self.gives([np.array([*expected, -2, 254, 10, 20], np.int64)], f)

    def test_write_larger_than_one_update(self):
        f = Function()
        three = f.operands([1, -2, 3])
        f.returns((f.step("write", *three * 3001, element_size=8), "?xi64"))
        self.gives([np.array([1, -2, 3] * 3001, np.int64)], f)

    def test_dynamic_and_empty_shapes(self):
        f = Function("?xi32", "?xi32")
        f.returns((f.add(*f.arguments, -5), "?xi32"))
        for count in (0, 1, 1001):
            a = i32(range(count))
            self.gives([3 * a - 5], f, a, 2 * a)

    def test_constants_reshape_and_aliased_results(self):
        f = Function("6xi32")
        weights = f.step("constant", 6, element_size=4, index=1)
        total = f.add(f.arguments[0], weights)
        matrix = f.step("reshape", total, 2, 3)
        f.returns((matrix, "2x3xi32"), (total, "6xi32"), (weights, "6xi32"))
        a, w = i32(range(6)), i32(range(10, 16))
        bundle = Bundle(f, constants=[np.zeros(1000), w])
        report = self.benchmark([(a + w).reshape(2, 3), a + w, w], bundle, a)
        self.assertEqual(report["constant_bytes"], w.nbytes)

    def test_mutable_arguments_follow_results(self):
        f = Function("3xi32", "mutable 3xi32")
        a, b = f.arguments
        old = f.add(b, b)
        f.add(a, old, into=b)
        f.returns((old, "3xi32"))
        self.benchmark([i32([8, 10, 12]), i32([9, 12, 15])], f, i32([1, 2, 3]), i32([4, 5, 6]))

    def test_copies_may_overlap(self):
        f = Function("mutable 7xi8", "3xi8")
        a, b = f.arguments
        f.step("copy", a, 0, a, 1, 5, results=0)
        f.step("copy", b, 2, a, 0, 1, results=0)
        f.step("copy", b, 3, a, 7, 0, results=0)
        self.assertEqual(
            self.lines(f.returns(), "--input=7xi8=1,2,3,4,5,6,7", "--input=3xi8=7,8,9"),
            ["7xi8=9,1,2,3,4,5,7"],
        )

    def test_binding_windows(self):
        f = Function("200xi32")
        (a,) = f.arguments
        c = f.step("alloc", 8, element_size=4)
        f.step("launch", 1, 1, 1, a, a, c, 8, 0, index=ADD, results=0)
        bundle = Bundle(f.returns((c, "8xi32")))
        bundle.kernels[ADD]["bindings"][1] |= {"offset": 512, "size": 32}
        self.gives([i32(range(128, 144, 2))], bundle, i32(range(200)))

    def test_reads_see_the_latest_write(self):
        # The runtime keeps a copy of a small array on the host.
        for count in (2, 1000):
            f = Function(f"mutable {count}xi32", f"{count}xi32")
            a, b = f.arguments
            seen = [f.read(a, 1)]
            f.add(b, b, 1, into=a)
            seen += [f.read(a, 1), f.read(a, 0), f.step("read", a, 0, bits=1)]
            f.step("copy", b, 0, a, 4, 4, results=0)
            seen.append(f.step("read", a, 1, bits=64))
            f.returns((f.step("write", *seen, element_size=4), "5xi32"))
            self.gives([i32([1, -5, -7, -1, -4])], f, i32(range(count)), i32(range(-4, count - 4)))

    def test_only_a_read_that_needs_commands_submits_them(self):
        f = Function("100xi32")
        (a,) = f.arguments
        b = f.add(f.add(a, a), a, f.read(a, 7))
        f.returns((f.add(b, b, f.read(b, 1)), "100xi32"))
        report = self.benchmark([6 * i32(range(100)) + 24], f, i32(range(100)))
        self.assertEqual((report["launches"], report["submissions"]), (3, 2))

    def test_much_work_is_cut_into_several_command_buffers(self):
        # Each launch binds 48 MiB, though it only adds 1 to the first element of the one before.
        f = Function()
        arrays = [f.step("alloc", 2**22, element_size=4) for _ in range(3)]
        zero = f.step("write", 0, element_size=4)
        for array in arrays:
            f.step("launch", 1, 1, 1, zero, zero, array, 1, 0, index=ADD, results=0)
        zeros, old, new = arrays
        for _ in range(30):
            f.step("launch", 1, 1, 1, zeros, old, new, 1, 1, index=ADD, results=0)
            old, new = new, old
        result = f.step("alloc", 1, element_size=4)
        f.step("launch", 1, 1, 1, zero, old, result, 1, 0, index=ADD, results=0)
        report = self.benchmark([i32([30])], f.returns((result, "1xi32")))
        self.assertEqual((report["submissions"], report["command_buffers"]), (1, 3))

    def test_branches_and_loops(self):
        f = Function("2xi32", "i32")
        a, count = f.arguments
        twice, thrice = f.add(a, a), f.add(f.add(a, a), a)

        def body(i, value):
            odd = f.step("and", i, 1, bits=64)
            step = f.branch(odd, lambda: [twice], lambda: [f.step("select", i, thrice, a)])
            return f.add(value, step, f.read(value))

        f.returns((f.repeat(f.read(count), twice, body), "2xi32"))
        x = i32([1, 2])
        value = 2 * x
        for n, factor in enumerate([1, 2, 3, 2]):
            self.gives([value], f, x, i32(n))
            value = value + factor * x + value[0]

    def test_optional_features_are_enabled(self):
        f = Function("2xi8")
        result = f.step("alloc", element_size=8)
        f.step("launch", 1, 1, 1, f.arguments[0], result, index=FEATURES, results=0)
        bundle = Bundle(f.returns((result, "f64")))
        names = ["Int8", "Int64", "Float16", "Float64", "StorageBuffer8BitAccess"]
        bundle.kernels.append(kernel("features", bindings=[READ, WRITE], capabilities=names))
        self.gives([np.array(-3.0 * 2**33)], bundle, "--input=2xi8=-5,2")

    def test_logs(self):
        def printing(*formats):
            f = Function("?xi32")
            f.step("print_log", *f.arguments, formats=formats, results=0)
            f.returns()
            return f

        later, earlier = [0, 0, 1, 0, 0, 7], [0, 0, 0, 9, 1, 255]
        self.assertEqual(
            self.lines(printing("%d\n", "%x\n"), i32([2, *later, *earlier])), ["ff", "7"]
        )
        self.refuses("printed with the unknown format 1", printing("%d"), i32([1, *earlier]))
        self.refuses("the format has the field '%n'", printing("%n"), i32([0]))
        self.refuses("needs two hexadecimal digits after '%='", printing("%=4"), i32([0]))
        # A count beyond the log's room is not believed.
        self.assertEqual(
            self.lines(printing("%=41%lc\n"), i32([-1, 0, 0, 0, 0, 0, 66, 0])),
            ["AB", "[4294967294 more prints are lost: this launch has room for 1]"],
        )
        self.refuses("a log must have at least 4 bytes", printing("%d"), i32([]))

    def test_assertions(self):
        f = Function("i32", "i32", "i32")
        for argument in f.arguments[:2]:
            f.step("launch", 1, 1, 1, argument, index=CHECK, results=0)
        f.step("assert", f.read(f.arguments[2]), message="host message", results=0)
        f.returns()
        self.assertEqual(self.lines(f, i32(0), i32(0), i32(1)), [])
        self.refuses("error: second message", f, i32(0), i32(2), i32(1))
        self.refuses("error: first message", f, i32(1), i32(2), i32(0))
        self.refuses("error: host message", f, i32(0), i32(0), i32(0))
        self.refuses("'check' failed with the unknown status 3", f, i32(3), i32(0), i32(1))

    def test_procedures_and_movable_bindings(self):
        def build(offset, change=lambda procedure: None):
            """Adds the first element of x to that at `offset` bytes, into a new array."""
            inner = Function("?xi32", "?xi32", "index")
            x, result, at = inner.arguments
            inner.step("launch", 1, 1, 1, x, x, result, 1, 0, at, index=ADD, results=0)
            procedure = {"arrays": 2, "body": inner.block}
            change(procedure)
            f = Function("?xi32")
            result = f.step("alloc", 1, element_size=4)
            f.step("call", f.arguments[0], result, offset, index=0, results=0)
            fits = f.step("le_u", 2**27, f.step("buffer_range"))
            fits = f.step("write", fits, element_size=4)
            bundle = Bundle(f.returns((result, "1xi32"), (fits, "1xi32")))
            bundle.manifest["format_version"] = 2
            bundle.kernels[ADD]["bindings"][1]["movable"] = True
            bundle.variant["procedures"] = [procedure]
            return bundle

        x = i32(range(5, 205))
        self.gives([i32([5 + 133]), i32([-1])], build(512), x)
        self.refuses("the offset 4, which is not 0 or a positive multiple of 256", build(4), x)
        self.refuses("the offset -256", build(-256), x)
        self.refuses("more arrays than arguments", build(0, lambda p: p.update(arrays=4)), x)
        again = {"op": "call", "index": 0, "operands": [0, 1, 2]}
        recursive = build(0, lambda p: p["body"]["steps"].append(again))
        self.refuses("procedure 0 is called by a procedure, and so cannot call", recursive, x)

    def test_errors(self):
        def refuses(message, build):
            """A kernel that is still pending comes first in program order, and one after, last."""
            f = Function("4xi32", "i32", "i32")
            f.step("launch", 1, 1, 1, f.arguments[1], index=CHECK, results=0)
            build(f, f.arguments[0])
            f.step("launch", 1, 1, 1, f.arguments[2], index=CHECK, results=0)
            f.returns()
            self.refuses(message, f, "--input=4xi32=0", i32(0), i32(2))
            self.refuses("error: first message", f, "--input=4xi32=0", i32(1), i32(2))

        def launch(groups, count, size=4):
            def build(f, a):
                c = f.step("alloc", size, element_size=4)
                f.step("launch", 1, groups, 1, a, a, c, count, 0, index=ADD, results=0)

            return build

        def alloc(*sizes, element_size=4):
            return lambda f, _: f.read(f.step("alloc", *sizes, element_size=element_size))

        def fill_huge_array(f, a):
            """This fails only at the flush, when the later kernel is in the batch too."""
            f.step("copy", a, 0, f.step("alloc", 2**30, element_size=65536), 0, 4, results=0)

        refuses("division by zero", lambda f, _: f.step("rem_u", 1, 0, bits=8))
        refuses("an array has the size -1", alloc(-1))
        refuses("65536x65536 is over the limit of 2147483647 elements", alloc(65536, 65536))
        refuses("cannot allocate 70368744177664 bytes", alloc(2**30, element_size=65536))
        refuses("cannot allocate 70368744177664 bytes", fill_huge_array)
        refuses("cannot give the shape [5] to 4 elements", lambda f, a: f.step("reshape", a, 5))
        refuses("an array has no dimension 1", lambda f, a: f.step("dim", a, index=1))
        refuses("cannot read element 4 of an array of 4", lambda f, a: f.read(a, 4))
        refuses("cannot read element -1", lambda f, a: f.read(a, -1))
        refuses(
            "cannot copy 8 bytes at offset 12 of an array of 16 bytes",
            lambda f, a: f.step("copy", a, 0, a, 12, 8, results=0),
        )
        refuses("'add' needs 4294967296 workgroups along y", launch(2**32, 4))
        refuses("'add' needs -1 workgroups", launch(-1, 4))
        refuses("the index 2147483648, which does not fit in 32 bits", launch(1, 2**31))
        refuses("'add' needs 4294967296 bytes in binding 2", launch(1, 4, 2**30))

    def test_results_must_have_their_type(self):
        for text, message in [("3xi32", "expected 3xi32, found 4xi32"), ("4xi8", "its elements")]:
            f = Function("4xi32")
            f.returns((f.arguments[0], text))
            self.refuses(f"result 0 of 'main': {message}", f, "--input=4xi32=0")


unittest.main()
