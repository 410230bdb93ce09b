"""Compiles GLSL and HLSL kernels back to SPIR-V for Vulkan."""

import json
import re
import subprocess

CBUFFER = r"cbuffer \w+ : register\(b{}\b.*\n\{{\n([^}}]*)\}};\n"


def merge_cbuffers(source, kernel):
    """Makes push constants of them: first the kernel's own, and then the workgroup counts."""
    members = ""
    if "push_constant_slot" in kernel:
        (members,) = re.findall(CBUFFER.format(kernel["push_constant_slot"]), source)
    prologue = ""
    if "workgroup_count_slot" in kernel:
        (counts,) = re.findall(CBUFFER.format(kernel["workgroup_count_slot"]), source)
        name = re.fullmatch(r"\s*uint3 (\w+) : packoffset\(c0\);\s*", counts)[1]
        for n, axis in enumerate("xyz", len(kernel["push_constants"])):
            members += f"uint count_{axis} : packoffset(c{n // 4}.{'xyzw'[n % 4]});\n"
        prologue = f"#define {name} uint3(count_x, count_y, count_z)\n"
    if members:
        prologue += f"[[vk::push_constant]] cbuffer Constants {{\n{members}}};\n"
    return prologue + re.sub(CBUFFER.format(r"\d+"), "", source)


def compile_source(source, kernel, output):
    """Returns glslang's errors, if any."""
    command = ["glslangValidator", "--stdin", "-S", "comp", "--target-env", "vulkan1.1", "-Od"]
    if kernel["language"] == "hlsl":
        command += ["-D", "-e", kernel["entry_point"]]
    done = subprocess.run([*command, "-o", output], input=source, capture_output=True, text=True)
    return done.stdout + done.stderr if done.returncode else ""


def pass_counts(block, kernels):
    for step in block.get("steps", []):
        if step["op"] == "launch" and "workgroup_count_slot" in kernels[step["index"]]:
            step["operands"] += step["operands"][:3]
        for nested in step.get("blocks", []):
            pass_counts(nested, kernels)


def compile_bundle(bundle):
    """Turns a bundle of source into one that tospirv-run takes."""
    manifest = json.loads((bundle / "manifest.json").read_text())
    del manifest["checksum"]
    (variant,) = manifest["variants"]
    for function in variant["functions"]:
        pass_counts(function["body"], variant["kernels"])
    pass_counts(variant.get("initializer", {}), variant["kernels"])
    for kernel in variant["kernels"]:
        source = (bundle / kernel["file"]).read_text()
        if kernel["language"] == "hlsl":
            source = merge_cbuffers(source, kernel)
        kernel["file"] += ".spv"
        if errors := compile_source(source, kernel, bundle / kernel["file"]):
            raise RuntimeError(f"{kernel['file']}: {errors}")
        if "workgroup_count_slot" in kernel:
            kernel["push_constants"] += ["index"] * 3
        kernel["spirv_version"] = "1.3"
        del kernel["language"], kernel["checksum"]
    (bundle / "manifest.json").write_text(json.dumps(manifest))
