"""The preset vulkan-portable: which variants it compiles, and which of them a device runs."""

import json
import pathlib
import subprocess

import numpy as np

from runs import Bundle, error_of, input_flags, write_target

PREFIX = "vulkan-portable-"
PORTABLE = "--target=vulkan-portable"
random = np.random.default_rng(0)


def device(lacks="", has="", matrices=(), limits=(), **fields):
    """A description as `--dump-target` gives it on a GPU with Vulkan 1.3."""
    capabilities = """Shader Int8 Int16 Int64 Int64Atomics Float16 Float64 StorageBuffer8BitAccess
        StorageBuffer16BitAccess VariablePointers VariablePointersStorageBuffer RoundingModeRTE
        SignedZeroInfNanPreserve VulkanMemoryModel VulkanMemoryModelDeviceScope DotProduct
        DotProductInputAll DotProductInput4x8Bit DotProductInput4x8BitPacked GroupNonUniform"""
    capabilities = {*capabilities.split(), *has.split()} - set(lacks.split())
    for kind in ["Vote", "Arithmetic", "Ballot", "Shuffle", "ShuffleRelative", "Clustered", "Quad"]:
        capabilities.add(f"GroupNonUniform{kind}")
    extensions = [
        "storage_buffer_storage_class",
        "8bit_storage",
        "16bit_storage",
        "variable_pointers",
        "float_controls",
        "vulkan_memory_model",
        "integer_dot_product",
    ]
    if matrices:
        capabilities.add("CooperativeMatrixKHR")
        extensions.append("cooperative_matrix")
    return fields | {
        "spirv_version": "1.6",
        "capabilities": sorted(capabilities),
        "extensions": [f"SPV_KHR_{name}" for name in extensions],
        "matrices": [{"type": kind, "size": size} for kind, *size in matrices],
        "limits": {
            "workgroup_size": [1024, 1024, 64],
            "workgroup_invocations": 1024,
            "workgroup_memory": 32768,
            "storage_buffers": 200,
            "storage_buffer_range": 2**32 - 1,
        }
        | dict(limits),
        "quirks": {"max_loop_iterations": 0},
    }


NVIDIA = {"subgroup_size": 32, "limits": {"workgroup_memory": 49152}}
RDNA = {"subgroup_size_range": [32, 64], "has": "DenormPreserve"}
INTEL = {"limits": {"storage_buffer_range": 2**30 - 4, "workgroup_subgroups": 56}}
DEVICES = {
    "rtx": device(**NVIDIA, matrices=[("f16", 16, 16, 16), ("f16", 16, 8, 16), ("i8", 16, 16, 32)]),
    "pascal": device(**NVIDIA, lacks="Float16"),
    "rdna3": device(**RDNA, matrices=[("f16", 16, 16, 16), ("i8", 16, 16, 16)]),
    "rdna2": device(**RDNA),
    "polaris": device(subgroup_size=64, lacks="Float16"),
    "xe2": device(
        **INTEL, subgroup_size_range=[16, 32], matrices=[("f16", 8, 16, 16), ("i8", 8, 16, 32)]
    ),
    "xe": device(
        **INTEL,
        subgroup_size_range=[8, 32],
        lacks="Int64 Int64Atomics Float64",
        matrices=[("f16", 8, 8, 16), ("i8", 8, 8, 32)],
    ),
    "lavapipe": device(subgroup_size=8, device_kind="cpu", limits={"storage_buffer_range": 2**27}),
    "vulkan-1.1": {},
}
for name, description in DEVICES.items():
    pathlib.Path(f"{name}.json").write_text(json.dumps(description))
write_target("here.json")


def variants(folder):
    manifest = json.loads(pathlib.Path(folder, "manifest.json").read_text())
    return {each["target"]["name"].removeprefix(PREFIX): each for each in manifest["variants"]}


def choices(folder, names=DEVICES):
    command = ["tospirv-test-choose-variant", folder, *(f"{name}.json" for name in names)]
    lines = subprocess.check_output(command, text=True).splitlines()
    return [line.partition(f": {PREFIX}")[2] or line for line in lines]


def product(factor, total, size):
    matrix, result = (f"tensor<{size}x{size}x{element}>" for element in (factor, total))
    return f"""
    func.func @main(%a: {matrix}, %b: {matrix}, %c: {result}) -> {result} {{
      %d = linalg.matmul ins(%a, %b : {matrix}, {matrix}) outs(%c : {result}) -> {result}
      return %d : {result}
    }}"""


# No kernel of this program needs a subgroup size, so every GPU could run the first variant.
weights = random.normal(size=100).astype(np.float32)
scale = Bundle(
    "scale",
    f"""
    func.func @main(%x: tensor<100xf32>) -> tensor<100xf32> {{
      %w = arith.constant dense<"0x{weights.tobytes().hex()}"> : tensor<100xf32>
      %y = arith.mulf %x, %w : tensor<100xf32>
      return %y : tensor<100xf32>
    }}""",
    PORTABLE,
)
assert list(variants("scale")) == ["32", "64", "16", "cpu", "old-cpu", "any"]
assert choices("scale") == ["32", "32", "32", "32", "64", "16", "16", "cpu", "any"]
scale.check("main", [weights], [weights * weights])

# Lavapipe gets the variant that was made for its version.
here = json.loads(pathlib.Path("here.json").read_text())
if here["name"].startswith("llvmpipe") and here["subgroup_size"] == 8:
    assert choices("scale", ["here"]) == [
        "old-cpu" if here["quirks"]["max_loop_iterations"] else "cpu"
    ]

# The variants share their constants, and no kernel is stored twice.
assert len(list(pathlib.Path("scale").glob("constant*"))) == 1
binaries = [path.read_bytes() for path in pathlib.Path("scale").glob("*.spv")]
assert (
    len(set(binaries)) == len(binaries) < sum(len(v["kernels"]) for v in variants("scale").values())
)

# A bundle's variants are chosen by the preset's name, or by their own.
for name in ("vulkan-portable", f"{PREFIX}any"):
    command = [*scale.command("main", [weights]), f"--target={name}", "--output=y.npy"]
    subprocess.run(command, check=True)
    np.testing.assert_array_equal(np.load("y.npy"), weights * weights)

# A build whose validator is too old for matrices falls back on the variants without them.
command = ["tospirv-compile", "-", "-o", "f16", PORTABLE]
source = product("f16", "f32", 1024)
remarks = subprocess.run(command, input=source, capture_output=True, text=True, check=True).stderr
Bundle("i8", product("i8", "i32", 1024), PORTABLE)
if not remarks:
    wanted = {
        "f16": "32-matrices 32 32-matrices 32-f16 64 16-matrices 16 cpu any",
        "i8": "32-matrices-k32 32 32-matrices 32 64 16-matrices 16 cpu any",
    }
else:
    assert remarks.count("cooperative matrices are not used") == 1, remarks
    wanted = {
        "f16": "32-f16 32 32-f16 32-f16 64 16 16 cpu any",
        "i8": "32 32 32 32 64 16 16 cpu any",
    }
for folder, names in wanted.items():
    assert choices(folder) == names.split(), (folder, choices(folder))

# Tuning names the variant that the device runs, and changes only that.
pathlib.Path("small.mlir").write_text(product("f32", "f32", 4))
inputs = input_flags([random.normal(size=(4, 4)).astype(np.float32)] * 3)
command = ["tospirv-run", "small.mlir", PORTABLE, *inputs, "--tune=tuning.json", "--candidates=2"]
subprocess.run(command, check=True)
tuning = json.loads(pathlib.Path("tuning.json").read_text())
forced = "#tospirv.strategy<tile = [1, 1, 3]>"
tuning["kernels"][0]["strategy"] = forced
pathlib.Path("tuning.json").write_text(json.dumps(tuning))
Bundle("tuned", product("f32", "f32", 4), PORTABLE, "--tuning=tuning.json")
tuned = [name for name, v in variants("tuned").items() if v["kernels"][0]["strategy"] == forced]
assert tuned == choices("tuned", ["here"]) == [tuning["target"].removeprefix(PREFIX)], tuned

# A strategy may choose the device's own subgroup size, also if its kernel has no use for subgroups.
if size := here["subgroup_size"]:
    axes = f"axes = [<loops = [0, 1], invocations = {2 * size}>]"
    tuning["kernels"][0]["strategy"] = f"{forced[:-1]} {axes} subgroup_size = {size}>"
    pathlib.Path("tuning.json").write_text(json.dumps(tuning | {"target": here["name"]}))
    sized = Bundle("sized", product("f32", "f32", 4), "--target=here.json", "--tuning=tuning.json")
    assert [kernel["subgroup_size"] for kernel in sized.kernels] == [size], sized.kernels
    x = random.integers(-9, 9, (4, 4)).astype(np.float32)
    sized.check("main", [x, x, x], [x @ x + x])


def launch(invocations):
    return f"""
    func.func @main(%x: memref<2048xi32>) {{
      %one = arith.constant 1 : index
      %size = arith.constant {invocations} : index
      gpu.launch blocks(%a, %b, %c) in (%d = %one, %e = %one, %f = %one)
                 threads(%i, %j, %k) in (%l = %size, %m = %one, %n = %one) {{
        %id = arith.index_cast %i : index to i32
        memref.store %id, %x[%i] : memref<2048xi32>
        gpu.terminator
      }}
      return
    }}"""


# A variant that cannot take the program is left out, and only if none can is that an error.
command = ["tospirv-compile", "-", "-o", "large", PORTABLE]
done = subprocess.run(command, input=launch(256), capture_output=True, text=True, check=True)
assert f"the program cannot be compiled for '{PREFIX}any'" in done.stderr, done.stderr
assert "warning: some devices" in done.stderr and "error" not in done.stderr, done.stderr
assert "note: a workgroup of 256, 1, 1 exceeds" in done.stderr, done.stderr
assert list(variants("large")) == ["32", "64", "16", "cpu", "old-cpu"]
message = error_of(command, launch(2048))
assert message.count("error:") == 1 and "1024 invocations in all" in message, message
assert "128 invocations in all" in error_of([*command, "--target=vulkan-minimal"], launch(256))
