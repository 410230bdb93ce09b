#!/usr/bin/env python3
"""Computes image features with DINOv2-small on Vulkan, and compares them with PyTorch's."""

import torch
import transformers

import harness

MODEL = "facebook/dinov2-small"


class Features(torch.nn.Module):
    """From an image to a vector for the whole of it, followed by one for each patch."""

    def __init__(self) -> None:
        super().__init__()
        self.model = transformers.AutoModel.from_pretrained(MODEL)

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        return self.model(image).last_hidden_state


def main() -> None:
    options = harness.parse_options("dinov2", __doc__)
    model = Features().eval()
    image = harness.make_image()
    harness.export(model, image, options.out)
    if options.export_only:
        return

    got, want = harness.compile_and_load(options)(image), harness.reference(model, image)
    harness.require_close("Features", got, want)


if __name__ == "__main__":
    main()
