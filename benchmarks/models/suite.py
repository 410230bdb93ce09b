"""The models that are timed, and who competes on each."""

import dataclasses
import os
import pathlib
from collections.abc import Callable
from functools import partial

import cases
from report import OURS

ROOT = pathlib.Path(__file__).resolve().parents[2]
BUILD = pathlib.Path(os.environ.get("TOSPIRV_BUILD_DIR", ROOT / "build")).resolve()
MODELS, LLAMA_CPP_PREFIX = BUILD / "models", BUILD / "llama-cpp"

NCNN, ONNX_RUNTIME, LLAMA_CPP = "ncnn", "ONNX Runtime", "llama.cpp"
PEERS = NCNN, ONNX_RUNTIME, LLAMA_CPP
OURS_FAR = "ours at position 2,000"

# How far an element of a result may be from the reference's. Ours always gets the first.
EXACT = 1e-3
NCNN_GELU = 2e-2  # Its shader approximates GELU with tanh.
LLAMA_CPP_F16 = 0.1  # Attention has f16 operands whatever the settings. The logits reach 37.
LLAMA_CPP_Q8 = 0.5  # With 4-bit weights, it may round activations to 8 bits.


@dataclasses.dataclass
class Entry:
    """One contender on one model. Its paths start at the model's folder."""

    engine: str
    model: str
    load_case: Callable[[pathlib.Path], cases.Case]
    # The engine's switches that bear on this model, and whether each is on.
    switches: dict[str, bool] = dataclasses.field(default_factory=dict)


@dataclasses.dataclass
class Benchmark:
    name: str
    folder: str
    entries: dict[str, Entry]


def call(subfolder: str = ".", atol: float = EXACT) -> Callable[[pathlib.Path], cases.Case]:
    return lambda folder: cases.load_single_call(folder / subfolder, atol)


def text(
    name: str, atol: float = EXACT, greedy: bool = True
) -> Callable[[pathlib.Path], cases.Case]:
    return lambda folder: cases.load_text(folder / f"{name}.npz", atol, greedy)


def switches(known: str, on: str) -> dict[str, bool]:
    """Those that are `on` are the fastest on lavapipe 26.2.3, as --tune-peers finds them."""
    return {name: name in on.split() for name in known.split()}


ours = partial(Entry, "engine_ours", "model.mlir")
ncnn = partial(Entry, "engine_ncnn")
onnx_runtime = partial(Entry, "engine_onnxruntime", "model.onnx")
llama_cpp = partial(Entry, "engine_llama_cpp", "model.gguf")

CONVOLUTIONS = "no-winograd no-winograd43 no-sgemm no-subgroups"
LLAMA = "DISABLE_COOPMAT DISABLE_F16 no-flash-attention f32-cache"
LLAMA_Q4_0 = f"{LLAMA} DISABLE_INTEGER_DOT_PRODUCT FORCE_MMVQ"

BENCHMARKS = [
    Benchmark(
        "resnet50",
        "resnet50",
        {
            OURS: ours(call()),
            NCNN: ncnn("model.ncnn.param", call(), switches(CONVOLUTIONS, on="")),
            ONNX_RUNTIME: onnx_runtime(call(), switches("nchw", on="")),
        },
    ),
    Benchmark(
        "minilm-onnx",
        "minilm-onnx",
        {
            OURS: ours(call()),
            NCNN: ncnn(
                "ncnn/model.ncnn.param", call("ncnn", NCNN_GELU), switches("no-subgroups", on="")
            ),
            ONNX_RUNTIME: onnx_runtime(call(), switches("fused static", on="static")),
        },
    ),
    Benchmark(
        "smollm2-decode",
        "smollm2-f32",
        {
            OURS: ours(text("decode")),
            OURS_FAR: ours(text("decode-far")),
            LLAMA_CPP: llama_cpp(
                text("decode", LLAMA_CPP_F16), switches(LLAMA, on="DISABLE_COOPMAT DISABLE_F16")
            ),
        },
    ),
    Benchmark(
        "smollm2-prefill",
        "smollm2-f32",
        {
            OURS: ours(text("prefill")),
            LLAMA_CPP: llama_cpp(
                text("prefill", LLAMA_CPP_F16),
                switches(LLAMA, on="DISABLE_COOPMAT DISABLE_F16 no-flash-attention"),
            ),
        },
    ),
    Benchmark(
        "smollm2-decode-4bit",
        "smollm2-4bit",
        {
            OURS: ours(text("decode")),
            LLAMA_CPP: llama_cpp(
                text("decode-gguf", LLAMA_CPP_Q8, greedy=False),
                switches(LLAMA_Q4_0, on="DISABLE_COOPMAT DISABLE_F16"),
            ),
        },
    ),
]
