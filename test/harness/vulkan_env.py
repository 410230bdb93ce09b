#!/usr/bin/env python3
"""Runs a command in the Vulkan environment of the tests.

Usage: vulkan_env.py [--no-validation] COMMAND...

The validation layer is on, with its bounds and synchronization checks. It prints
each warning or error and then ends the process with SIGTRAP, so that no test can
overlook one.

TOSPIRV_VULKAN_PREFIX  A conda-forge environment to take lavapipe, the layer and
                       spirv-val from. Default: the system's.
VK_DRIVER_FILES        Another driver, such as a GPU's. Default: lavapipe.
TOSPIRV_PIPELINE_CACHE A folder for the runtime's pipeline cache. Default: none.
"""

import os
import pathlib
import sys

LAYER_SETTINGS = pathlib.Path(__file__).resolve().with_name("vk_layer_settings.txt")

# Each layer has its own spelling of the two checks, and the newer rejects the older's.
DEBIAN_CHECKS = {
    "VK_LAYER_ENABLES": "VK_VALIDATION_FEATURE_ENABLE_GPU_ASSISTED_EXT:"
    "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"
}
CONDA_CHECKS = {
    "VK_LAYER_GPUAV_ENABLE": "1",
    # On lavapipe 26.2.3, this layer's bounds checks read their own null pointer in code that
    # runs with every lane masked. Debian's layer checks bounds on that driver too.
    "VK_LAYER_GPUAV_DESCRIPTOR_CHECKS": "0",
    "VK_LAYER_VALIDATE_SYNC": "1",
    "VK_LAYER_SYNCVAL_SHADER_ACCESSES_HEURISTIC": "1",
}


def prepend(env: dict[str, str], name: str, folder: pathlib.Path) -> None:
    env[name] = os.pathsep.join(filter(None, [str(folder), env.get(name)]))


def find(prefix: pathlib.Path, pattern: str) -> pathlib.Path:
    for path in sorted(prefix.glob(pattern)):
        return path
    sys.exit(f"error: {prefix / pattern} is missing; see docs/testing.md")


def environment(validate: bool = True) -> dict[str, str]:
    """This process's environment, with the driver, layer and validator chosen."""
    env = dict(os.environ)
    prefix = pathlib.Path("/usr")
    checks = DEBIAN_CHECKS
    if env.get("TOSPIRV_VULKAN_PREFIX"):
        prefix = pathlib.Path(env["TOSPIRV_VULKAN_PREFIX"]).resolve()
        checks = CONDA_CHECKS
        env["SPIRV_VAL"] = str(find(prefix, "bin/spirv-val"))
        prepend(env, "PATH", prefix / "bin")
        if validate:
            # Without this, the loader quietly takes the system's layer.
            prepend(env, "LD_LIBRARY_PATH", prefix / "lib")
    if "VK_DRIVER_FILES" not in env:
        env["VK_DRIVER_FILES"] = str(find(prefix, "share/vulkan/icd.d/lvp_icd*.json"))
    # Tests must neither fill the user's cache nor depend on what it holds.
    env.setdefault("TOSPIRV_PIPELINE_CACHE", "off")
    # Mesa's device-selection layer complains where there is no desktop session.
    env["NODEVICE_SELECT"] = "1"
    if validate:
        layer = find(prefix, "share/vulkan/explicit_layer.d/*khronos_validation.json")
        env["VK_LAYER_PATH"] = str(layer.parent)
        env["VK_INSTANCE_LAYERS"] = "VK_LAYER_KHRONOS_validation"
        env["VK_LAYER_SETTINGS_PATH"] = str(LAYER_SETTINGS)
        # Optimizing the layer's bounds checks would take lavapipe most of a test's time.
        env["GALLIVM_PERF"] = "nopt"
        env.update(checks)
    return env


def main() -> None:
    validate = sys.argv[1:2] != ["--no-validation"]
    command = sys.argv[1 if validate else 2 :]
    if not command:
        sys.exit(__doc__)
    os.execvpe(command[0], command, environment(validate))


if __name__ == "__main__":
    main()
