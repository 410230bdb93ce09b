"""A filter like tospirv-opt's two passes, for a device that is as inaccurate as Vulkan allows.

Lavapipe divides and takes square roots exactly, so it cannot show whether a formula stands the
errors of a GPU. Between the passes, this moves the result of each such f32 instruction up or down
by as many ULP as keep it within Vulkan's table of precisions.
"""

import itertools
import re
import subprocess
import sys

# Vulkan's bound, less the error that lavapipe has already. Exp2 only meets |x| <= 0.5. To Exp and
# InverseSqrt, not even one ULP can be added for every argument.
ERRORS = {"FDiv": 2, "GL.Sqrt": 6, "GL.Exp2": 1}

# A hash of the result chooses the direction. A result stays if it is zero or not finite, or if it
# would cross a power of two, where the size of an ULP changes.
MOVE = """
%_exact = spirv.{instruction}
%_bits = spirv.Bitcast %_exact : f32 to i32
%_factor = spirv.Constant -1640531535 : i32
%_hash = spirv.IMul %_bits, %_factor : i32
%_zero = spirv.Constant 0 : i32
%_is_up = spirv.SLessThan %_hash, %_zero : i32
%_up = spirv.Constant {error} : i32
%_down = spirv.Constant -{error} : i32
%_step = spirv.Select %_is_up, %_up, %_down : i1, i32
%_sum = spirv.IAdd %_bits, %_step : i32
%_moved = spirv.Bitcast %_sum : i32 to f32
%_size = spirv.GL.FAbs %_exact : f32
%_least = spirv.Constant 1.2e-38 : f32
%_most = spirv.Constant 3.4e38 : f32
%_is_large = spirv.FOrdLessThan %_least, %_size : f32
%_is_small = spirv.FOrdLessThan %_size, %_most : f32
%_changed = spirv.BitwiseXor %_bits, %_sum : i32
%_exponent = spirv.Constant 8388608 : i32
%_is_near = spirv.ULessThan %_changed, %_exponent : i32
%_is_normal = spirv.LogicalAnd %_is_large, %_is_small : i1
%_moves = spirv.LogicalAnd %_is_normal, %_is_near : i1
{result} = spirv.Select %_moves, %_moved, %_exact : i1, f32
"""
numbers = itertools.count()


def run(flag, text):
    return subprocess.check_output(["tospirv-opt", flag], input=text, text=True)


def move(match):
    text = MOVE.format(result=match[1], instruction=match[2], error=ERRORS[match[3]])
    return text.replace("%_", f"%move{next(numbers)}_")


converted = run("--convert-to-spirv=convert-gpu-modules=true", sys.stdin.read())
pattern = rf"(%\w+) = spirv\.(({'|'.join(ERRORS)}) .*: f32)$"
print(run("--finish-spirv", re.sub(pattern, move, converted, flags=re.M)))
