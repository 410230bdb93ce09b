"""Finds the environment in which the Vulkan loader sees the machine's GPU.

A machine that is set up for CUDA alone often has NVIDIA's Vulkan driver, but lacks the loader, the
libraries that the driver opens, or the manifest that tells the loader of it. The package carries
the first two, and this writes the third. Nothing outside the scratch folder is changed.
"""

from __future__ import annotations

import ctypes
import glob
import json
import os
import pathlib
from collections.abc import Iterator

from packed.processes import Clock, Failure

Environment = dict[str, str]

# The newer name, and that of loaders before 1.3.207.
DRIVER_VARIABLES = ("VK_DRIVER_FILES", "VK_ICD_FILENAMES")
# Where containers mount NVIDIA's driver. The loader does not look there.
NVIDIA_FOLDER = "/usr/local/nvidia"


def lend_libraries(carried: pathlib.Path, folder: pathlib.Path) -> list[str]:
    """Links those of the `carried` libraries into `folder` that the machine lacks.

    One that it has may be newer, and its driver may need that.
    """
    lent = []
    for library in sorted(carried.glob("*")):
        try:
            ctypes.CDLL(library.name)
        except OSError:
            (folder / library.name).symlink_to(library)
            lent.append(library.name)
    return lent


def add_paths(env: Environment, *folders: str) -> Environment:
    paths = filter(None, [env.get("LD_LIBRARY_PATH"), *folders])
    return {**env, "LD_LIBRARY_PATH": os.pathsep.join(paths)}


def write_manifest(path: pathlib.Path, library: str) -> str:
    driver = {"library_path": library, "api_version": "1.3.0"}
    path.write_text(json.dumps({"file_format_version": "1.0.0", "ICD": driver}))
    return str(path)


def list_attempts(env: Environment, folder: pathlib.Path) -> Iterator[tuple[str, Environment]]:
    yield "the machine's own setup", env
    if any(name in env for name in DRIVER_VARIABLES):
        return
    env = add_paths(env, f"{NVIDIA_FOLDER}/lib64", f"{NVIDIA_FOLDER}/lib")
    # The driver finds the rest of itself through EGL, whose manifests have the same form.
    env["__EGL_VENDOR_LIBRARY_FILENAMES"] = write_manifest(
        folder / "egl.json", "libEGL_nvidia.so.0"
    )
    manifests = {path: path for path in glob.glob(f"{NVIDIA_FOLDER}/*/vulkan/icd.d/*.json")}
    for library in "libGLX_nvidia.so.0", "libEGL_nvidia.so.0":
        manifests[f"a manifest for {library}"] = write_manifest(folder / f"{library}.json", library)
    for name, manifest in manifests.items():
        yield name, {**env, **dict.fromkeys(DRIVER_VARIABLES, manifest)}


def find_driver(
    runner: str, carried: pathlib.Path, folder: pathlib.Path, clock: Clock, log: list[str]
) -> Environment:
    """Returns the first environment with a GPU, or else the first with a device.

    What is tried goes into `log`.
    """
    folder.mkdir(exist_ok=True)
    env = dict(os.environ)
    if lent := lend_libraries(carried, folder):
        log.append("from the package: " + ", ".join(lent))
        env = add_paths(env, str(folder))
    on_cpu = []
    for name, attempt in list_attempts(env, folder):
        try:
            listing = clock.run([runner, "--list-devices"], {**attempt, "VK_LOADER_DEBUG": "error"})
        except Failure as failure:
            log.append(f"{name}: {failure}")
            continue
        devices = listing.splitlines()
        log.append(f"{name}: {'; '.join(devices) or 'no device'}")
        if any("(Cpu, " not in device for device in devices):
            return attempt
        if devices:
            on_cpu.append(attempt)
    if not on_cpu:
        raise Failure("refused", "found no Vulkan device")
    if os.path.exists("/dev/nvidiactl") and not any(name in env for name in DRIVER_VARIABLES):
        raise Failure(
            "refused",
            "this machine has an NVIDIA GPU, but Vulkan sees only a CPU; name a driver's manifest "
            "in VK_DRIVER_FILES",
        )
    return on_cpu[0]
