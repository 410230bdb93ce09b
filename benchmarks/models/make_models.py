"""Usage: make_models.py MODEL...

Downloads the models, and writes each in the format of each contender, with right results. A step
that is done leaves a stamp in its model's folder. To make a model anew, delete that folder.
"""

import hashlib
import inspect
import pathlib
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from types import ModuleType
from typing import Any

import huggingface_hub
import numpy as np
import onnx
import onnxruntime
import pnnx
import timm
import torch
import transformers
from onnxruntime.transformers import fusion_options, optimizer
from torch_mlir import ir, passmanager
from torch_mlir.dialects import torch as torch_dialect
from torch_mlir.extras import onnx_importer

import cases
import gguf_files
import harness
import quantization
import smollm2
import suite
import workloads
from spec import Array

# The model has ONNX's opset 11, and torch-mlir imports only later forms of some of its ops.
ONNX_OPSET = 17
ONNX_PIPELINE = (
    "builtin.module(torch-onnx-to-torch-backend-pipeline,"
    "torch-backend-to-linalg-on-tensors-backend-pipeline)"
)
BATCH, LENGTH = 2, 64
NEAR, FAR, NEW_TOKENS = 20, 2000, 32
TEXT = (
    "A compiler reads a program, checks that it makes sense, and writes it out again in a form "
    "that a machine can run. Most of its work lies between those two ends. "
)


def save_call(folder: pathlib.Path, arguments: list[Array], result: Array) -> None:
    workloads.save(folder, "input", arguments)
    workloads.save(folder, "expected", [result])


def convert_for_ncnn(model: Any, shapes: str, folder: pathlib.Path) -> None:
    """pnnx, ncnn's converter, takes an ONNX model and the shapes of its inputs."""
    with tempfile.TemporaryDirectory() as work:
        onnx.save(model, f"{work}/model.onnx")
        command = pnnx.EXEC_PATH, "model.onnx", f"inputshape={shapes}", "fp16=0"
        subprocess.run(command, cwd=work, check=True, capture_output=True)
        for name in "model.ncnn.param", "model.ncnn.bin":
            shutil.move(pathlib.Path(work, name), folder / name)


def make_resnet50(folder: pathlib.Path) -> None:
    model = timm.create_model("hf_hub:timm/resnet50.a1_in1k", pretrained=True).eval()
    image = harness.make_image()
    harness.export(model, image, folder)
    torch.onnx.export(model, (image,), folder / "model.onnx", dynamo=False)
    convert_for_ncnn(onnx.load(folder / "model.onnx"), "[1,3,224,224]", folder)


def import_onnx(source: pathlib.Path, out: pathlib.Path) -> None:
    """Writes Linalg, in which the model's dynamic sizes stay dynamic."""
    model = onnx.version_converter.convert_version(onnx.load(source), ONNX_OPSET)
    model.graph.name = "main"
    info = onnx_importer.ModelInfo(onnx.shape_inference.infer_shapes(model, data_prop=True))
    context = ir.Context()
    torch_dialect.register_dialect(context)
    module = info.create_module(context=context).operation
    onnx_importer.NodeImporter.define_function(info.main_graph, module).import_all()
    passmanager.PassManager.parse(ONNX_PIPELINE, context).run(module)
    with out.open("w") as file:
        module.print(file=file)


def fuse_for_onnxruntime(source: pathlib.Path, out: pathlib.Path) -> None:
    """Fuses norms and activations. The WebGPU provider lacks the other two fused ops."""
    options = fusion_options.FusionOptions("bert")
    options.enable_attention = options.enable_embed_layer_norm = False
    fused = optimizer.optimize_model(str(source), opt_level=0, optimization_options=options)
    fused.save_model_to_file(str(out))


def convert_minilm_for_ncnn(source: pathlib.Path, folder: pathlib.Path) -> None:
    """pnnx cannot convert the model as it is, so ncnn gets one that has slightly less to do.

    Its sizes are static, its token types are constant, and its mask is of floats already.
    """
    model = onnx.load(source)
    _, mask, types = model.graph.input
    mask.type.tensor_type.elem_type = onnx.TensorProto.FLOAT
    zeros = np.zeros((1, LENGTH), np.int64)
    model.graph.initializer.append(onnx.numpy_helper.from_array(zeros, types.name))
    model.graph.input.remove(types)
    convert_for_ncnn(model, f"[1,{LENGTH}]i64,[1,{LENGTH}]f32", folder)


def make_minilm(folder: pathlib.Path) -> None:
    source = folder / "model.onnx"
    download = huggingface_hub.hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    shutil.copyfile(download, source)
    import_onnx(source, folder / "model.mlir")
    fuse_for_onnxruntime(source, folder / "fused.onnx")

    # The second sentence is shorter, and padded, so that the mask matters.
    mask = (np.arange(LENGTH) < [[LENGTH], [LENGTH * 3 // 4]]).astype(np.int64)
    tokens = np.random.default_rng(0).integers(1000, 30000, (BATCH, LENGTH)) * mask
    inputs = {"input_ids": tokens, "attention_mask": mask, "token_type_ids": np.zeros_like(mask)}
    native = onnxruntime.InferenceSession(source, providers=["CPUExecutionProvider"])
    (states,) = native.run(None, inputs)
    save_call(folder, [*inputs.values()], states)

    (folder / "ncnn").mkdir(exist_ok=True)
    convert_minilm_for_ncnn(source, folder / "ncnn")
    save_call(folder / "ncnn", [tokens.astype(np.int32), mask.astype(np.float32)], states)


def make_prompt(length: int) -> torch.Tensor:
    tokens = transformers.AutoTokenizer.from_pretrained(smollm2.MODEL)(TEXT).input_ids
    return torch.from_numpy(np.resize(tokens, length))[None]


def save_decoding(model: Any, position: int, path: pathlib.Path) -> None:
    """After a prompt that ends at `position`, each call gets the last call's greedy token."""
    tokens = make_prompt(position)
    output, logits = model.requires_grad_(False)(tokens, logits_to_keep=1), []
    for _ in range(NEW_TOKENS):
        greedy = output.logits.argmax(dim=2)
        tokens = torch.cat([tokens, greedy], dim=1)
        output = model(greedy, cache=output.cache)
        logits.append(output.logits[0, 0].numpy())
    cases.save_text(path, tokens[0].numpy(), position, np.stack(logits))


def export_smollm2_f32(folder: pathlib.Path) -> None:
    smollm2.export(folder, 32)


def export_smollm2_4bit(folder: pathlib.Path) -> None:
    smollm2.export(folder, 4)
    save_decoding(smollm2.reference(4), NEAR, folder / "decode.npz")


def make_smollm2_cases(folder: pathlib.Path) -> None:
    model, prompt = smollm2.reference(32), make_prompt(LENGTH)
    save_decoding(model, NEAR, folder / "decode.npz")
    save_decoding(model, FAR, folder / "decode-far.npz")
    logits = model(prompt, logits_to_keep=1).logits.detach()
    cases.save_text(folder / "prefill.npz", prompt[0].numpy(), 0, logits[0].numpy())


def make_gguf_f32(folder: pathlib.Path) -> None:
    gguf_files.write(smollm2.reference(32), folder / "model.gguf")


def make_gguf_q4_0(folder: pathlib.Path) -> None:
    """llama.cpp rounds weights in its own way, and so has right results of its own."""
    model, rounded = smollm2.reference(32), folder / "model.gguf"
    with tempfile.NamedTemporaryFile(dir=folder) as exact:
        gguf_files.write(model, pathlib.Path(exact.name))
        command = suite.LLAMA_CPP_PREFIX / "bin/llama-quantize", exact.name, rounded, "Q4_0"
        subprocess.run(command, check=True, capture_output=True)
    gguf_files.read(rounded, model)
    save_decoding(model, NEAR, folder / "decode-gguf.npz")


def make(folder: pathlib.Path, step: Callable[[pathlib.Path], None], *modules: ModuleType) -> None:
    """Takes the step, unless it has been taken since its text or that of `modules` changed."""
    stamp = folder / f".{step.__name__}"
    text = inspect.getsource(step) + "".join(map(inspect.getsource, modules))
    digest = hashlib.sha256(text.encode()).hexdigest()
    if not stamp.exists() or stamp.read_text() != digest:
        print(f"{folder}: {step.__name__}", flush=True)
        folder.mkdir(parents=True, exist_ok=True)
        stamp.unlink(missing_ok=True)
        step(folder)
        stamp.write_text(digest)


def main() -> None:
    transformers.logging.disable_progress_bar()
    for name in sys.argv[1:]:
        folder = suite.MODELS / name
        match name:
            case "resnet50":
                make(folder, make_resnet50)
            case "minilm-onnx":
                make(folder, make_minilm)
            case "smollm2-f32":
                make(folder, export_smollm2_f32, smollm2, quantization)
                make(folder, make_smollm2_cases)
                make(folder, make_gguf_f32, gguf_files)
            case "smollm2-4bit":
                make(folder, export_smollm2_4bit, smollm2, quantization)
                make(folder, make_gguf_q4_0, gguf_files)
            case _:
                sys.exit(f"error: there is no model {name}")


if __name__ == "__main__":
    main()
