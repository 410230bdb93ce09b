"""Runs a model with ONNX Runtime's WebGPU provider, which reaches Vulkan through Dawn.

The switches:
  nchw    keeps images in the model's layout, where the default is NHWC
  fused   takes the graph from ONNX Runtime's optimizer of transformers
  static  tells it the sizes, so that it can fold the arithmetic on shapes
"""

import numpy as np
import onnxruntime

from contenders import Failure
from spec import Array
from worker import Job

PROVIDER = "WebGpuExecutionProvider"
# WebGPU has no 64-bit integers, so ops on shapes, token ids and masks stay on the host.
HOST_OPS = {"Cast", "Concat", "Gather", "Reshape", "Shape", "Slice", "Unsqueeze"}


class Engine:
    def __init__(self, job: Job) -> None:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3  # Only errors.
        options.intra_op_num_threads = 1  # Others would only spin, on the cores of a CPU device.
        options.add_session_config_entry("session.record_ep_graph_assignment_info", "1")
        if "static" in job.switches:
            for name, size in zip(["batch_size", "sequence_length"], job.case.calls[0][0].shape):
                options.add_free_dimension_override_by_name(name, size)
        provider = {
            "dawnBackendType": "Vulkan",
            "validationMode": "disabled",
            "preferredLayout": "NCHW" if "nchw" in job.switches else "NHWC",
        }
        model = job.model.with_stem("fused") if "fused" in job.switches else job.model
        self.session = onnxruntime.InferenceSession(model, options, [(PROVIDER, provider)])
        self.session.disable_fallback()
        self.names = [argument.name for argument in self.session.get_inputs()]
        parts = self.session.get_provider_graph_assignment_info()
        on_host = {op.op_type for p in parts if p.ep_name != PROVIDER for op in p.get_nodes()}
        if on_host - HOST_OPS or PROVIDER not in self.session.get_providers():
            raise Failure(f"ONNX Runtime runs these ops on the host: {sorted(on_host)}")

    def __call__(self, *arguments: Array) -> Array:
        return np.asarray(self.session.run(None, dict(zip(self.names, arguments)))[0])
