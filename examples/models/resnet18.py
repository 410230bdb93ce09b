#!/usr/bin/env python3
"""Runs pretrained ResNet-18 on Vulkan, and compares its logits with PyTorch's."""

import sys

import timm

import harness


def main() -> None:
    options = harness.parse_options("resnet18", __doc__)
    model = timm.create_model("hf_hub:timm/resnet18.a1_in1k", pretrained=True).eval()
    image = harness.make_image()
    harness.export(model, image, options.out)
    if options.export_only:
        return

    got, want = harness.compile_and_load(options)(image), harness.reference(model, image)
    harness.require_close("Logits", got, want)
    ours, theirs = ((-logits[0]).argsort()[:5].tolist() for logits in (got, want))
    print(f"Top five classes on Vulkan:  {ours}\nTop five classes in PyTorch: {theirs}")
    if ours != theirs:
        sys.exit("error: the classes differ")


if __name__ == "__main__":
    main()
