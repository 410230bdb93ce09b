#!/usr/bin/env python3
"""Exports ResNet-50, DINOv2-small and Whisper-tiny's encoder to Linalg, for check_kernels.py.

Only their kernels matter there, so the weights become arguments, and nothing is downloaded. All
layers of a transformer have the same kernels, so each keeps two. The packages that this needs are
in examples/models/requirements.txt.
"""

import argparse
import pathlib

import timm
import torch
import transformers
from torch_mlir import fx
from transformers.models.whisper.modeling_whisper import WhisperEncoder

LAYERS = 2


def make_resnet50():
    return timm.create_model("resnet50"), (1, 3, 224, 224)


def make_dinov2():
    config = transformers.Dinov2Config(
        hidden_size=384, num_attention_heads=6, image_size=518, num_hidden_layers=LAYERS
    )
    return transformers.Dinov2Model(config), (1, 3, 224, 224)


def make_whisper_encoder():
    # The other defaults are Whisper-tiny's.
    return WhisperEncoder(transformers.WhisperConfig(encoder_layers=LAYERS)), (1, 80, 3000)


MODELS = {
    "resnet50": make_resnet50,
    "dinov2": make_dinov2,
    "whisper_encoder": make_whisper_encoder,
}


class Weightless(torch.nn.Module):
    """Takes a model's input, and then its weights in the order of its state dict."""

    def __init__(self, model):
        super().__init__()
        # In a tuple, the model is no submodule, so its own weights are not exported.
        self.hidden = (model,)
        self.names = list(model.state_dict())

    def forward(self, data, *weights):
        (model,) = self.hidden
        named = dict(zip(self.names, weights, strict=True))
        result = torch.func.functional_call(model, named, data)
        return getattr(result, "last_hidden_state", result)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=pathlib.Path, help="the folder for NAME.mlir")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    for name, make in MODELS.items():
        model, shape = make()
        arguments = torch.zeros(shape), *map(torch.clone, model.eval().state_dict().values())
        linalg = fx.export_and_import(
            Weightless(model), *arguments, output_type="linalg-on-tensors"
        )
        (options.out / f"{name}.mlir").write_text(str(linalg))


if __name__ == "__main__":
    main()
