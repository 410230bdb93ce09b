"""Runs a language model with llama.cpp's Vulkan back end, through its C API.

The structs are those of llama.h in the version that benchmarks/run installs. The switches in
capitals are environment variables, without their prefix GGML_VK_:
  DISABLE_COOPMAT              multiplies without cooperative matrices
  DISABLE_F16                  computes in f32 where the default is f16
  DISABLE_INTEGER_DOT_PRODUCT  never rounds activations to 8 bits
  FORCE_MMVQ                   rounds activations to 8 bits even for small matrices
  no-flash-attention           computes attention in several kernels
  f32-cache                    keeps keys and values in f32, where the default is f16
"""

import ctypes
import os
import re
from ctypes import POINTER, c_bool, c_char_p, c_float, c_int32, c_size_t, c_void_p
from typing import Any

import numpy as np

from contenders import Failure
from spec import Array
from worker import Job

POSITIONS = 2048
GGML_TYPE_F32 = 0
# The host looks up the tokens' embeddings, and the device does all that follows. Each op that fell
# back to the host would split the graph further.
GRAPH_SPLITS = 2


def fields(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class ModelParameters(ctypes.Structure):
    _fields_ = (
        *fields(c_void_p, "devices tensor_buft_overrides"),
        *fields(c_int32, "n_gpu_layers split_mode main_gpu"),
        *fields(c_void_p, "tensor_split progress_callback progress_data kv_overrides"),
        ("flags", c_bool * 8),
    )


class ContextParameters(ctypes.Structure):
    _fields_ = (
        *fields(c_int32, "n_ctx n_batch n_ubatch n_seq_max n_rs_seq n_threads n_threads_batch"),
        *fields(c_int32, "ctx_type rope_scaling_type pooling_type attention_type flash_attn_type"),
        ("rope", c_float * 6),
        ("yarn_orig_ctx", c_int32),
        ("defrag_thold", c_float),
        *fields(c_void_p, "cb_eval cb_eval_user_data"),
        *fields(c_int32, "type_k type_v"),
        *fields(c_void_p, "abort_callback abort_callback_data"),
        ("flags", c_bool * 6),
        ("samplers", c_void_p),
        ("n_samplers", c_size_t),
    )


class Batch(ctypes.Structure):
    _fields_ = (("n_tokens", c_int32), *fields(c_void_p, "token embd pos n_seq_id seq_id logits"))


class Engine:
    def __init__(self, job: Job) -> None:
        # Unless a device is named, llama.cpp passes over one that is a CPU.
        os.environ["GGML_VK_VISIBLE_DEVICES"] = "0"
        os.environ.update({f"GGML_VK_{name}": "1" for name in job.switches if name.isupper()})
        self.api = ctypes.CDLL(str(job.library))
        self.log = ""
        self.logger = ctypes.CFUNCTYPE(None, c_int32, c_char_p, c_void_p)(self.append_to_log)
        self.call("log_set", None, self.logger, None)
        self.call("backend_init", None)

        loading = self.call("model_default_params", ModelParameters)
        loading.n_gpu_layers = -1  # All.
        model = self.create("model_load_from_file", bytes(job.model), loading)
        self.context = self.create("init_from_model", model, self.configure(job.switches))
        self.cache = self.create("get_memory", self.context)
        self.vocabulary = self.call(
            "vocab_n_tokens", c_int32, self.create("model_get_vocab", model)
        )

        job.require_device(self.find_in_log(r"using device Vulkan0 \((.*)"))
        layers = self.find_in_log(r"offloaded (\d+/\d+) layers")
        splits = self.find_in_log(r"graph splits = (.*)")
        if len(set(layers.split("/"))) != 1 or splits != str(GRAPH_SPLITS):
            raise Failure(f"llama.cpp uses the host: {layers} layers offloaded, {splits} splits")

    def configure(self, switches: frozenset[str]) -> Any:
        parameters = self.call("context_default_params", ContextParameters)
        parameters.n_ctx = POSITIONS
        # Other threads would only spin, on the cores of a CPU device.
        parameters.n_threads = parameters.n_threads_batch = 1
        parameters.flash_attn_type = "no-flash-attention" not in switches
        if "f32-cache" in switches:
            parameters.type_k = parameters.type_v = GGML_TYPE_F32
        return parameters

    def append_to_log(self, _level: int, text: bytes, _data: object) -> None:
        self.log += text.decode(errors="replace")

    def find_in_log(self, pattern: str) -> str:
        if match := re.search(pattern, self.log):
            return match[1]
        raise Failure(f"llama.cpp's log lacks '{pattern}'")

    def call(self, name: str, result: Any, *arguments: object) -> Any:
        function = self.api[f"llama_{name}"]
        function.restype = result
        return function(*arguments)

    def create(self, name: str, *arguments: object) -> c_void_p:
        if handle := self.call(name, c_void_p, *arguments):
            return c_void_p(handle)
        raise Failure(f"llama_{name} failed: {self.log.splitlines()[-2:]}")

    def __call__(self, tokens: Array, position: Array) -> Array:
        """Puts the tokens in the cache at a position, and gives the logits of the next one."""
        self.call("memory_seq_rm", c_bool, self.cache, 0, int(position), -1)
        ids = (c_int32 * len(tokens))(*tokens)
        batch = self.call("batch_get_one", Batch, ids, len(ids))
        if status := self.call("decode", c_int32, self.context, batch):
            raise Failure(f"llama_decode ended with status {status}")
        logits = self.call("get_logits_ith", POINTER(c_float), self.context, -1)
        return np.ctypeslib.as_array(logits, [self.vocabulary]).copy()
