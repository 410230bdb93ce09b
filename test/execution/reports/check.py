#!/usr/bin/env python3
"""Checks a SPIR-V conversion pass against the `// EXPECT:` line of each .mlir file in DIR.

  valid       the kernels convert, serialize and pass spirv-val for Vulkan
  converts    the pass succeeds and leaves only spirv ops
  diagnostic  the pass exits with 1 and an error located in the file, without crashing

Environment: LLVM_BIN (stock mlir-opt and mlir-translate), SPIRV_VAL (default: spirv-val on PATH).
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

LLVM_BIN = Path(os.environ.get("LLVM_BIN", "/usr/lib/llvm-22/bin"))
STOCK_OPT = str(LLVM_BIN / "mlir-opt")
STOCK_TRANSLATE = str(LLVM_BIN / "mlir-translate")
SPIRV_VAL = os.environ.get("SPIRV_VAL", "spirv-val")
TIMEOUT_S = 60
FINISH = "spirv.module(spirv-lower-abi-attrs,spirv-update-vce)"
# The oldest Vulkan environment that accepts each SPIR-V version.
VULKAN_ENV = {
    "1.0": "vulkan1.0",
    "1.1": "vulkan1.1",
    "1.2": "vulkan1.1",
    "1.3": "vulkan1.1",
    "1.4": "vulkan1.1spv1.4",
    "1.5": "vulkan1.2",
    "1.6": "vulkan1.3",
}


class Unexpected(Exception):
    """The file did not do what its EXPECT line says."""


def run(step, command, stdin=""):
    try:
        done = subprocess.run(
            command,
            input=stdin,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=TIMEOUT_S,
        )
    except subprocess.TimeoutExpired:
        raise Unexpected(f"{step}: no answer in {TIMEOUT_S} s") from None
    if done.returncode < 0 or re.search(r"Stack dump:|LLVM ERROR|\w+Sanitizer", done.stderr):
        raise Unexpected(f"{step}: crash (status {done.returncode})")
    return done


def must_succeed(step, command, stdin=""):
    done = run(step, command, stdin)
    if done.returncode != 0:
        text = (done.stderr + done.stdout).strip()
        error = re.search(r"error: (.*)", text)
        reason = error.group(1) if error else text.split("\n")[0]
        raise Unexpected(f"{step}: {reason[:200]}")
    return done.stdout


def conversion(args, path, source):
    options = "=convert-gpu-modules=true" if re.search(r"^\s*gpu\.module\b", source, re.M) else ""
    return [args.opt, f"--{args.pass_name}{options}", str(path)]


def check_valid(args, path, source):
    converted = must_succeed("conversion", conversion(args, path, source))
    if args.finish:
        finish = [args.opt, f"--{args.finish}"]
    else:
        finish = [STOCK_OPT, f"--pass-pipeline=builtin.module({FINISH},gpu.module({FINISH}))"]
    finished = must_succeed("finishing", [*finish, "--mlir-print-local-scope"], converted)
    modules = [
        m.group(0) for m in re.finditer(r"^( *)spirv\.module\b.*?^\1\}$", finished, re.M | re.S)
    ]
    for kernel in re.findall(r"gpu\.func @(\w+)(?:(?!gpu\.func)[^{])*\bkernel\b", source):
        if not any(re.search(rf'spirv\.EntryPoint "GLCompute" @{kernel}\b', m) for m in modules):
            raise Unexpected(f"conversion: no entry point for @{kernel}")
    # Every kernel here has an effect, so an emptied body is not a pass.
    if not any(re.search(r"spirv\.(Store|(EXT\.)?Atomic)", m) for m in modules):
        raise Unexpected("conversion: no spirv.module that writes to memory")
    environment = VULKAN_ENV[re.search(r"#spirv\.vce<v(\d\.\d)", source).group(1)]
    with tempfile.TemporaryDirectory() as scratch:
        binary = os.path.join(scratch, "module.spv")
        for module in modules:
            must_succeed(
                "serialization",
                [STOCK_TRANSLATE, "--no-implicit-module", "--serialize-spirv", "-o", binary],
                module,
            )
            must_succeed("spirv-val", [SPIRV_VAL, "--target-env", environment, binary])


def check_converts(args, path, source):
    converted = must_succeed("conversion", conversion(args, path, source))
    generic = must_succeed("reading the output", [STOCK_OPT, "--mlir-print-op-generic"], converted)
    ops = set(re.findall(r'"(\w+\.[\w.]+)"\(', generic))
    left = sorted(op for op in ops if not op.startswith("spirv.") and op != "builtin.module")
    if left:
        raise Unexpected("conversion: left " + ", ".join(left))
    for name in re.findall(r"func\.func @(\w+)", source):
        if f'sym_name = "{name}"' not in generic:
            raise Unexpected(f"conversion: @{name} is gone")


def check_diagnostic(args, path, source):
    done = run("conversion", conversion(args, path, source))
    if done.returncode != 1:
        raise Unexpected(f"conversion: exit code {done.returncode}, expected 1")
    if not re.search(re.escape(path.name) + r":[1-9]\d*:\d+: error: ", done.stderr):
        raise Unexpected("conversion: no error located in the file")


CHECKS = {"valid": check_valid, "converts": check_converts, "diagnostic": check_diagnostic}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--opt", required=True, metavar="TOOL", help="an mlir-opt-like tool")
    parser.add_argument(
        "--pass",
        required=True,
        dest="pass_name",
        metavar="NAME",
        help="the pass, without dashes, e.g. convert-to-spirv",
    )
    parser.add_argument(
        "--finish",
        metavar="NAME",
        help="TOOL's own finishing pass, in place of the two stock passes",
    )
    parser.add_argument("dir", type=Path, metavar="DIR")
    args = parser.parse_args()
    for tool in (args.opt, STOCK_OPT, STOCK_TRANSLATE, SPIRV_VAL):
        if not shutil.which(tool):
            parser.error(f"cannot run {tool}")

    good = total = 0
    for path in sorted(args.dir.glob("*.mlir")):
        text = path.read_text()
        kinds = re.findall(r"^// EXPECT: (\w+)\s*$", text, re.M)
        total += 1
        try:
            if len(kinds) != 1 or kinds[0] not in CHECKS:
                raise Unexpected("needs exactly one EXPECT line of a known kind")
            must_succeed("input", [STOCK_OPT, str(path)])
            CHECKS[kinds[0]](args, path, re.sub(r"//.*", "", text))
        except Unexpected as failure:
            print(f"FAIL {path.name} ({', '.join(kinds)}) {failure}")
        else:
            good += 1
            print(f"ok   {path.name} ({kinds[0]})")
    print(f"{good} as expected of {total}")
    return 0 if total and good == total else 1


if __name__ == "__main__":
    sys.exit(main())
