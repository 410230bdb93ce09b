"""Runs a model with ncnn's Vulkan back end, in f32."""

import numpy as np
from ncnn import Mat, Net, get_gpu_info

from contenders import Failure
from spec import Array
from worker import Job

# Each is an option of ncnn that is on by default, and that the switch turns off.
SWITCHES = {
    "no-winograd": "winograd_convolution",
    "no-winograd43": "winograd43_convolution",
    "no-sgemm": "sgemm_convolution",
    "no-subgroups": "subgroup_ops",
}
NARROW_TYPES = "fp16_packed", "fp16_storage", "fp16_arithmetic", "bf16_packed", "bf16_storage"
# ncnn has no shaders for these. Embed looks up rows of a table. MatMul is only for a product with
# no weights, as in attention: that leaves 3% of MiniLM's arithmetic to native code.
HOST_LAYERS = {"Embed", "MatMul"}


class Engine:
    def __init__(self, job: Job) -> None:
        job.require_device(get_gpu_info(0).device_name())
        self.net = Net()
        self.net.opt.use_vulkan_compute = True
        self.net.opt.num_threads = 1  # Others would only spin, on the cores of a CPU device.
        for option in *NARROW_TYPES, *(SWITCHES[name] for name in job.switches):
            setattr(self.net.opt, f"use_{option}", False)
        self.net.set_vulkan_device(0)
        graph, weights = (str(job.model.with_suffix(suffix)) for suffix in (".param", ".bin"))
        if self.net.load_param(graph) or self.net.load_model(weights):
            raise Failure(f"ncnn cannot load {graph}")
        on_host = {layer.type for layer in self.net.layers() if not layer.support_vulkan}
        if not self.net.opt.use_vulkan_compute or on_host - HOST_LAYERS:
            raise Failure(f"ncnn runs these layers on the host: {sorted(on_host)}")

    def __call__(self, *arguments: Array) -> Array:
        """ncnn's arrays have no batch dimension, so each item is a run of its own."""
        return np.stack([self.run(*item) for item in zip(*arguments)])

    def run(self, *arguments: Array) -> Array:
        with self.net.create_extractor() as extractor:
            for number, array in enumerate(arguments):
                extractor.input(f"in{number}", Mat(array))
            status, result = extractor.extract("out0")
            if status:
                raise Failure(f"ncnn ended with status {status}")
            return np.array(result)
