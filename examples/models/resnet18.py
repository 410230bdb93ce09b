#!/usr/bin/env python3
"""Runs pretrained ResNet-18 on Vulkan, and compares its logits with PyTorch's."""

import sys

import timm
import torch

import harness


def main() -> None:
    options = harness.parse_options("resnet18", __doc__)
    model = timm.create_model("hf_hub:timm/resnet18.a1_in1k", pretrained=True).eval()
    # Smooth blobs of color: unlike white noise, they give classes that stand apart.
    coarse = torch.randn(1, 3, 14, 14, generator=torch.Generator().manual_seed(0))
    image = torch.nn.functional.interpolate(coarse, size=224, mode="bicubic")
    harness.export(model, image, options.out)
    if options.export_only:
        return

    got, want = harness.VulkanModel(options)(image), harness.reference(model, image)
    harness.require_close("Logits", got, want)
    ours, theirs = ((-logits[0]).argsort()[:5].tolist() for logits in (got, want))
    print(f"Top five classes on Vulkan:  {ours}\nTop five classes in PyTorch: {theirs}")
    if ours != theirs:
        sys.exit("error: the classes differ")


if __name__ == "__main__":
    main()
