"""Checks that every op of the covered dialects has a case or a reason not to."""

import re

from kernel import KERNELS

# The op classes that mlir-tblgen generated from each dialect's .td file.
HEADERS = [
    "Arith/IR/ArithOps",
    "Math/IR/MathOps",
    "Index/IR/IndexOps",
    "UB/IR/UBOps",
    "ControlFlow/IR/ControlFlowOps",
    "Complex/IR/ComplexOps",
    "Vector/IR/VectorOps",
    "MemRef/IR/MemRefOps",
    "SCF/IR/SCFOps",
    "Func/IR/FuncOps",
    "Affine/IR/AffineOps",
]

LEFT_OUT = {
    "vector.vscale": "Vulkan has no scalable vectors",
    "vector.scalable.extract": "Vulkan has no scalable vectors",
    "vector.scalable.insert": "Vulkan has no scalable vectors",
    "vector.print": "no effect on a buffer",
    "memref.realloc": "a shader has no heap",
    "memref.dma_start": "a shader has no DMA engine",
    "memref.dma_wait": "a shader has no DMA engine",
    "memref.extract_aligned_pointer_as_index": "logical addressing has no addresses",
    "memref.memory_space_cast": "executed in types/test_kernel_arguments.py",
}


def problems(include):
    text = "".join(k.device_text("full") for k in KERNELS.values())
    used = set(re.findall(r"\b[a-z]+(?:\.[a-z_0-9]+)+", text))
    found = []
    for header in HEADERS:
        path = include / "mlir/Dialect" / f"{header}.h.inc"
        if not path.exists():
            return [f"cannot check the op coverage without {path}"]
        ops = re.findall(r'getOperationName\(\) \{\s*return [:\w]+\("([\w.]+)"', path.read_text())
        found += [f"no case for {op}" for op in sorted(set(ops) - used - set(LEFT_OUT))]
    return found
