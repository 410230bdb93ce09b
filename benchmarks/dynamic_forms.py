"""Programs whose sizes have names, so that each can be written with static or dynamic sizes.

In a template, a capital letter in a tensor type is a size, as in `tensor<Mx64xf32>`, and
`tensor.empty()` gets its operands filled in. `ZERO` makes a tensor of zeros.
"""

import dataclasses
import re
from collections.abc import Callable

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[np.floating]
TENSOR = re.compile(r"tensor<((?:[A-Z0-9]+x)*)(\w+)>")
DTYPES = {"f16": np.float16, "f32": np.float32}


def get_dims(tensor: re.Match[str]) -> list[str]:
    return tensor[1].split("x")[:-1]


@dataclasses.dataclass
class Template:
    arguments: dict[str, str]
    result: str
    body: str
    reference: Callable[..., Array]

    def write(self, sizes: dict[str, int], hints: dict[str, str] | None = None) -> str:
        """The program, in which the sizes that are not in `sizes` are dynamic.

        `hints` has the `tospirv.sizes` of some arguments."""
        lines = {"zero": "%zero = arith.constant 0.0 : f32"}
        for name, type_ in self.arguments.items():
            for n, dim in enumerate(get_dims(next(TENSOR.finditer(type_)))):
                if dim.isalpha() and dim not in sizes:
                    lines[str(n)] = f"%c{n} = arith.constant {n} : index"
                    lines.setdefault(dim, f"%{dim} = tensor.dim %{name}, %c{n} : {type_}")
        body = re.sub(
            r"%(\w+) = ZERO : (\S+)",
            r"%\1_empty = tensor.empty() : \2\n"
            r"%\1 = linalg.fill ins(%zero : f32) outs(%\1_empty : \2) -> \2",
            self.body,
        )

        def allocate(tensor: re.Match[str]) -> str:
            dynamic = [f"%{dim}" for dim in get_dims(tensor) if dim.isalpha() and dim not in sizes]
            return f"tensor.empty({', '.join(dynamic)}) : tensor<{tensor[1]}{tensor[2]}>"

        def resolve(tensor: re.Match[str]) -> str:
            dims = [str(sizes.get(dim, "?")) if dim.isalpha() else dim for dim in get_dims(tensor)]
            return f"tensor<{'x'.join([*dims, tensor[2]])}>"

        notes = {name: f" {{tospirv.sizes = {hint}}}" for name, hint in (hints or {}).items()}
        parameters = (f"%{name}: {t}{notes.get(name, '')}" for name, t in self.arguments.items())
        text = "\n".join(
            [
                f"func.func @main({', '.join(parameters)}) -> {self.result} {{",
                *lines.values(),
                re.sub(r"tensor\.empty\(\) : " + TENSOR.pattern, allocate, body),
                f"return %result : {self.result}\n}}\n",
            ]
        )
        return TENSOR.sub(resolve, text)

    def make_inputs(self, sizes: dict[str, int]) -> list[Array]:
        random = np.random.default_rng(0)
        inputs = []
        for tensor in TENSOR.finditer(" ".join(self.arguments.values())):
            shape = [sizes[dim] if dim.isalpha() else int(dim) for dim in get_dims(tensor)]
            inputs.append(random.uniform(-1, 1, shape).astype(DTYPES[tensor[2]]))
        return inputs

    def expect(self, inputs: list[Array]) -> Array:
        return self.reference(*(array.astype(np.float64) for array in inputs))


def product(op: str, lhs: str, rhs: str, result: str, reference: Callable[..., Array]) -> Template:
    body = f"""%init = ZERO : {result}
    %result = {op} ins(%x, %y : {lhs}, {rhs}) outs(%init : {result}) -> {result}"""
    return Template({"x": lhs, "y": rhs}, result, body, reference)


def softmax(x: Array) -> Array:
    powers = np.exp(x - x.max(-1, keepdims=True, initial=-np.inf))
    return np.asarray(powers / powers.sum(-1, keepdims=True))


def convolve(image: Array, weights: Array) -> Array:
    _, height, width, _ = image.shape
    padded = np.pad(image, [(0, 0), (1, 1), (1, 1), (0, 0)])
    taps = [padded[:, i : i + height, j : j + width] @ weights[i, j] for i, j in np.ndindex(3, 3)]
    return np.asarray(sum(taps))


def generic(maps: list[str], operands: str, body: str, reduces: bool = False) -> str:
    """A generic over the loops `r` and `c`, of which the second may be a reduction."""
    listed = ", ".join(f"affine_map<(r, c) -> ({map_})>" for map_ in maps)
    kinds = f'"parallel", "{"reduction" if reduces else "parallel"}"'
    traits = f"{{indexing_maps = [{listed}], iterator_types = [{kinds}]}}"
    return f"linalg.generic {traits} {operands} {{\n{body}\n}}"


MATRIX = "tensor<RxCxf32>"
SCALE_AND_SHIFT = """^bb0(%a: f32, %b: f32, %out: f32):
    %square = arith.mulf %a, %a : f32
    %sum = arith.addf %square, %b : f32
    linalg.yield %sum : f32"""


def elementwise(other: str, indices: str) -> Template:
    operands = f"ins(%x, %y : {MATRIX}, {other}) outs(%init : {MATRIX})"
    body = f"""%init = tensor.empty() : {MATRIX}
    %result = {generic(["r, c", indices, "r, c"], operands, SCALE_AND_SHIFT)} -> {MATRIX}"""
    return Template({"x": MATRIX, "y": other}, MATRIX, body, lambda x, y: x * x + y)


def summation(axis: int) -> Template:
    result = f"tensor<{'CR'[axis]}xf32>"
    body = f"""%init = ZERO : {result}
    %result = linalg.reduce {{ arith.addf }} ins(%x : {MATRIX}) outs(%init : {result})
        dimensions = [{axis}]"""
    return Template({"x": MATRIX}, result, body, lambda x: x.sum(axis))


TEMPLATES = {
    "matmul": product(
        "linalg.matmul", "tensor<MxKxf32>", "tensor<KxNxf32>", "tensor<MxNxf32>", np.matmul
    ),
    "matmul_f16": product(
        "linalg.matmul", "tensor<MxKxf16>", "tensor<KxNxf16>", "tensor<MxNxf32>", np.matmul
    ),
    "batch_matmul": product(
        "linalg.batch_matmul",
        "tensor<BxMxKxf32>",
        "tensor<BxKxNxf32>",
        "tensor<BxMxNxf32>",
        np.matmul,
    ),
    # A linear layer as front ends write it, with the weights broadcast over the batch.
    "linear": Template(
        {"x": "tensor<BxTxKxf32>", "w": "tensor<KxNxf32>"},
        "tensor<BxTxNxf32>",
        """%empty = tensor.empty() : tensor<BxKxNxf32>
        %all = linalg.broadcast ins(%w : tensor<KxNxf32>) outs(%empty : tensor<BxKxNxf32>)
            dimensions = [0]
        %init = ZERO : tensor<BxTxNxf32>
        %result = linalg.batch_matmul ins(%x, %all : tensor<BxTxKxf32>, tensor<BxKxNxf32>)
            outs(%init : tensor<BxTxNxf32>) -> tensor<BxTxNxf32>""",
        np.matmul,
    ),
    # The length T is in two loops of each kernel.
    "attention": Template(
        {"q": "tensor<HxTx64xf32>", "k": "tensor<Hx64xTxf32>", "v": "tensor<HxTx64xf32>"},
        "tensor<HxTx64xf32>",
        """%none = ZERO : tensor<HxTxTxf32>
        %scores = linalg.batch_matmul ins(%q, %k : tensor<HxTx64xf32>, tensor<Hx64xTxf32>)
            outs(%none : tensor<HxTxTxf32>) -> tensor<HxTxTxf32>
        %weights = linalg.softmax dimension(2) ins(%scores : tensor<HxTxTxf32>)
            outs(%none_empty : tensor<HxTxTxf32>) -> tensor<HxTxTxf32>
        %init = ZERO : tensor<HxTx64xf32>
        %result = linalg.batch_matmul ins(%weights, %v : tensor<HxTxTxf32>, tensor<HxTx64xf32>)
            outs(%init : tensor<HxTx64xf32>) -> tensor<HxTx64xf32>""",
        lambda q, k, v: softmax(q @ k) @ v,
    ),
    "softmax": Template(
        {"x": MATRIX},
        MATRIX,
        f"""%init = tensor.empty() : {MATRIX}
        %result = linalg.softmax dimension(1) ins(%x : {MATRIX}) outs(%init : {MATRIX})
            -> {MATRIX}""",
        softmax,
    ),
    "row_sums": summation(1),
    "column_sums": summation(0),
    "add": elementwise(MATRIX, "r, c"),
    "bias": elementwise("tensor<Cxf32>", "c"),
    "transpose": Template(
        {"x": MATRIX},
        "tensor<CxRxf32>",
        f"""%init = tensor.empty() : tensor<CxRxf32>
        %result = linalg.transpose ins(%x : {MATRIX}) outs(%init : tensor<CxRxf32>)
            permutation = [1, 0]""",
        np.transpose,
    ),
}


def convolution(sizes: dict[str, int]) -> Template:
    """A padded 3 x 3 convolution. Its padded image has a type that depends on `sizes`."""
    height, width = (str(sizes[dim] + 2) if dim in sizes else "?" for dim in "HW")
    padded = f"tensor<{sizes.get('B', '?')}x{height}x{width}x16xf32>"
    image, weights = "tensor<BxHxWx16xf32>", "tensor<3x3x16x16xf32>"
    body = f"""%padded = tensor.pad %x low[0, 1, 1, 0] high[0, 1, 1, 0] {{
    ^bb0(%i: index, %j: index, %k: index, %l: index):
      tensor.yield %zero : f32
    }} : {image} to {padded}
    %init = ZERO : {image}
    %result = linalg.conv_2d_nhwc_hwcf ins(%padded, %w : {padded}, {weights})
        outs(%init : {image}) -> {image}"""
    return Template({"x": image, "w": weights}, image, body, convolve)


def get_template(name: str, static: dict[str, int]) -> Template:
    """The template `name`, for a program whose static sizes are `static`."""
    return convolution(static) if name == "convolution" else TEMPLATES[name]
