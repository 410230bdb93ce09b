"""Usage: extremes.py NAME [SIZE]  Prints a program that is extreme in that way."""

import sys

TENSOR = "tensor<4xf32>"


def function(body, arguments="%x: f32", result="f32", head="func.func @main"):
    return f"{head}({arguments}) -> {result} {{\n{body}\nreturn %r : {result}\n}}\n"


def repeat(count, line):
    return "".join(line.format(n=n, next=n + 1) + "\n" for n in range(count))


def operators():
    body = f"%r = affine.apply affine_map<(d) -> ({'- ' * 100_000}d)>(%x)"
    return function(body, "%x: index", "index")


def aliases():
    definitions = "#a0 = 1\n" + repeat(50_000, "#a{next} = [#a{n}]")
    return definitions + function("%r = arith.negf %x {deep = #a50000} : f32")


def locations():
    definitions = "#a0 = loc(unknown)\n" + repeat(50_000, '#a{next} = loc("call"(#a{n}))')
    return definitions + function("%r = arith.negf %x : f32 loc(#a50000)")


def calls():
    text = function("%r = arith.negf %x : f32", head="func.func private @f0")
    for n in range(40):
        twice = f"%y = call @f{n}(%x) : (f32) -> f32\n%r = call @f{n}(%y) : (f32) -> f32"
        text += function(twice, head=f"func.func private @f{n + 1}")
    return text + function("%r = call @f40(%x) : (f32) -> f32")


def rank():
    type_ = f"tensor<{'?x' * 2000}f32>"
    return function(f"%r = arith.negf %x : {type_}", f"%x: {type_}", type_)


def vector():
    type_ = "vector<100000000xf32>"
    body = f"%v = vector.load %x[%i] : memref<?xf32>, {type_}\n"
    body += f"%r = vector.reduction <add>, %v : {type_} into f32"
    return function(body, "%x: memref<?xf32>, %i: index")


def constant():
    type_ = "memref<1000000000xf32>"
    body = f"%r = memref.get_global @ones : {type_}"
    return f"memref.global constant @ones : {type_} = dense<1.0>\n" + function(body, "", type_)


def name():
    return function("%r = arith.negf %x : f32", head='func.func @"\\FF"')


def indices(length):
    """A long chain of sums, and powers of a sum that are too large to multiply out."""
    body = "%r = tensor.generate {\n^bb0(%a0: index):\n"
    body += repeat(int(length), "%a{next} = arith.addi %a{n}, %i : index")
    body += f"%b0 = arith.addi %a{length}, %i : index\n"
    square = "%s{n} = arith.muli %b{n}, %b{n} : index\n%b{next} = arith.addi %s{n}, %i : index"
    body += repeat(20, square)
    body += "%n = arith.constant 3 : index\n%at = arith.remui %b20, %n : index\n"
    body += f"%v = tensor.extract %x[%at] : {TENSOR}\ntensor.yield %v : f32\n}} : {TENSOR}"
    return function(body, f"%x: {TENSOR}, %i: index", TENSOR)


def cases():
    case = "case {n} {{\n%c = arith.constant {next} : i32\nscf.yield %c : i32\n}}"
    body = f"%r = scf.index_switch %i -> i32\n{repeat(500, case)}default {{\nscf.yield %x : i32\n}}"
    return function(body, "%i: index, %x: i32", "i32")


print(globals()[sys.argv[1]](*sys.argv[2:]))
