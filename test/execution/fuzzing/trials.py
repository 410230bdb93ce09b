"""Makes the program and the target that a number stands for, and judges a build's tools on them."""

import dataclasses
import json
import multiprocessing
import os
import pathlib
import random
import re
import signal
import subprocess
import tempfile

import numpy as np

import graphs
import kernels
from choices import Choices
from context import Context
from device import CallFailed, Device

# Programs with consecutive numbers share a target, and a run of the compiler and the driver.
BATCH = 20
OPTIONAL = ["Int8|8Bit", "Int16", "Int64", "Float16", "Float64", "8BitAccess", "16BitAccess"]
OPTIONAL += ["GroupNonUniform.", "DotProduct", "SignedZero", "RoundingMode", "Denorm"]
# The error that ends a call when the program itself faults. It names the place and the op.
FAULT = re.compile(r":\d+:\d+: '?\w+\.\w+.*(out of bounds|division by zero|does not fit)")
GOOD = ("right", "stopped")
# These give no result, but mislead nobody. A few are tolerated.
UNRUN = ("refused", "stuck")


@dataclasses.dataclass
class Tools:
    compiler: list
    library: str
    device: str  # What `tospirv-run --dump-target` prints.
    timeout: float

    @staticmethod
    def find(folder, timeout, compiler=None):
        device = subprocess.check_output([folder / "tospirv-run", "--dump-target"], text=True)
        library = folder.resolve().parent / "lib/libConvertToSPIRVRuntime.so"
        return Tools(compiler or [folder / "tospirv-compile"], str(library), device, timeout)


def make_target(batch, device, share_unchanged=0):
    """Returns a target that the device can run, and flags for the compiler.

    Random changes seldom leave all that the fastest code for a device needs. So a share of the
    targets can be the device's own.
    """
    rng, target = random.Random(batch), json.loads(device)
    if random.Random(f"unchanged {batch}").random() < share_unchanged:
        return target, []
    share = rng.choice([0, 0.3, 0.3, 1])
    for pattern in OPTIONAL:
        if rng.random() < share:
            kept = [each for each in target["capabilities"] if not re.search(pattern, each)]
            target["capabilities"] = kept
    target["device_kind"] = rng.choice(["cpu", "gpu"])
    target["spirv_version"] = min(target["spirv_version"], rng.choice(["1.3", "1.4", "1.5", "1.6"]))
    target["quirks"]["fast_uniform_loads"] = rng.random() < 0.5
    for field, value in [("limits", {}), ("subgroup_size", 0)]:
        if rng.random() < 0.3:
            target[field] = value
    if rng.random() < 0.3:
        target["quirks"]["max_loop_iterations"] = 65535
    target.pop("matrices", None)
    return target, [f"--strategy-rank={rng.choice([0, 0, 0, 1, 2, 3, 5, 1000])}"]


def make_program(number, replay=None, has_own_ops=False):
    def generate(has_garbage, contents):
        with np.errstate(all="ignore"):
            context = Context(Choices(number, replay), has_garbage, contents)
            if has_own_ops:
                return graphs.generate_with_own_ops(context)
            return (kernels, graphs)[number % 2].generate(context)

    def make_call(contents=()):
        program = generate(False, contents)
        if program.may_fail:
            program.expected_with_garbage = generate(True, contents).expected
        return program

    program = make_call()
    # After a fault, the contents of globals are unspecified.
    if program.contents and not program.may_fail:
        program.second_call = make_call(program.contents)
    return program


def find_changed_argument(program, arguments):
    for number, (got, given) in enumerate(zip(arguments, program.inputs)):
        if got is not None and got.tobytes() != given.stored.tobytes():
            return f"argument {number} has changed"
    return None


def call(device, loaded, function, program):
    is_in_place = "memref" in program.text.partition("\n")[0]
    count = 0 if is_in_place else len(program.expected)
    try:
        results, arguments = device.call(loaded, function, program.inputs, count)
    except CallFailed as error:
        if not FAULT.search(str(error)):
            return "refused", str(error)
        return ("stopped", "") if program.may_fail else ("wrong", f"a false error: {error}")
    if is_in_place:
        fault = program.find_fault(arguments)
    else:
        fault = program.find_fault(results) or find_changed_argument(program, arguments)
    if fault or not program.second_call:
        return ("wrong", fault) if fault else ("right", "")
    outcome, reason = call(device, loaded, function, program.second_call)
    return outcome, reason and f"in the second call, {reason}"


def call_all(library, bundle, programs, is_loaded, pipe):
    # No kernel comes twice, and each runs once.
    os.environ.update(MESA_SHADER_CACHE_DISABLE="true")
    device = Device(library)
    try:
        loaded = device.load(bundle)
    except CallFailed as error:
        pipe.send([("refused", str(error))])
    else:
        is_loaded.set()
        pipe.send([call(device, loaded, f"f{n}", each) for n, each in enumerate(programs)])


def run_bundle(tools, bundle, programs):
    """In a process of its own, which the driver or the validation layer may end."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    is_loaded = multiprocessing.Event()
    arguments = tools.library, bundle, programs, is_loaded, sender
    child = multiprocessing.Process(target=call_all, args=arguments)
    child.start()
    child.join(tools.timeout if len(programs) > 1 else tools.timeout / 2)
    status = child.exitcode
    child.kill()
    if status is None and is_loaded.is_set():
        return [("hang", "at run time")]
    # SwiftShader aborts when it has used all the memory that it may.
    if status in (None, -signal.SIGABRT) and not is_loaded.is_set():
        return [("stuck", "the driver ran out of time or memory as it compiled the kernels")]
    return receiver.recv() if status == 0 else [("crash", f"status {status} at run time")]


def judge_together(tools, target, flags, programs):
    """Returns a verdict for each program or one for all, and the line that the compiler blames."""
    source = "".join(p.text.replace("@main", f"@f{n}") for n, p in enumerate(programs))
    with tempfile.TemporaryDirectory() as scratch:
        bundle, file = pathlib.Path(scratch, "bundle"), pathlib.Path(scratch, "target.json")
        file.write_text(json.dumps(target))
        command = [*tools.compiler, "-", "-o", bundle, f"--target={file}", *flags]
        try:
            done = subprocess.run(
                command, input=source, capture_output=True, text=True, timeout=tools.timeout
            )
        except subprocess.TimeoutExpired:
            return [("hang", "in the compiler")], None
        if done.returncode == 0:
            return run_bundle(tools, bundle, programs), None
    if done.returncode != 1:
        return [("crash", f"status {done.returncode} from the compiler")], None
    place, _, reason = done.stderr.partition("\n")[0].partition("error: ")
    line = re.search(r":(\d+):\d+: $", place)
    # An error in the words of a verifier is about the compiler's own IR.
    is_invalid = re.search(r"module is invalid|does not dominate|^'[\w.]+' op ", reason)
    return [("invalid" if is_invalid else "refused", reason[:300])], line and int(line[1])


def judge(tools, target, flags, programs):
    """Returns an outcome and a reason for each program. "stopped" is the right error at a fault."""
    verdicts, line = judge_together(tools, target, flags, programs)
    if len(verdicts) == len(programs):
        return verdicts
    # One program spoils it for the others. Try the one that is blamed alone, or else each.
    groups, parts = [[n] for n in range(len(programs))], {}
    if line:
        blamed = np.searchsorted(np.cumsum([each.text.count("\n") for each in programs]), line)
        groups = [[blamed], [n for n in range(len(programs)) if n != blamed]]
    for group in groups:
        parts.update(zip(group, judge(tools, target, flags, [programs[n] for n in group])))
    # A fault that only the company of others shows must not get lost.
    if verdicts[0][0] != "stuck" and all(each[0] in GOOD for each in parts.values()):
        parts[0] = verdicts[0]
    return [parts[n] for n in range(len(programs))]
