"""Rounds a model's weights to 4 or 8 bits, and writes the MLIR that reads them from safetensors."""

import dataclasses

import torch

GROUP = 32  # This many neighbours in a row share a scale.


@dataclasses.dataclass
class Weight:
    name: str
    value: torch.Tensor  # In f32, after rounding.
    stored: dict[str, torch.Tensor]  # What the safetensors file has of it.
    definition: str  # The ops that give `value` as `%name`.


def get_type(tensor: torch.Tensor, element: str = "f32") -> str:
    return f"tensor<{'x'.join([*map(str, tensor.shape), element])}>"


def store(name: str, data: torch.Tensor, bits: int) -> Weight:
    """A matrix gets `bits` for each element. Other weights are small, and stay in f32."""
    data = data.detach()
    if bits == 32 or data.ndim != 2:
        constant = f"%{name} = arith.constant dense_resource<{name}> : {get_type(data)}"
        return Weight(name, data, {name: data}, constant)

    # The element of the greatest magnitude in each group becomes the most negative integer.
    groups, limit = data.unflatten(1, (-1, GROUP)), 2 ** (bits - 1)
    scales = (groups.gather(2, groups.abs().argmax(2, keepdim=True)) / -limit).half()
    integers = (groups / scales).nan_to_num().round().clamp(-limit, limit - 1).to(torch.int8)
    value, packed = (integers * scales.float()).flatten(1), integers
    if bits == 4:
        packed = (integers[..., 0::2] & 15 | integers[..., 1::2] << 4).view(torch.uint8)

    narrow, wide = get_type(groups, f"i{bits}"), get_type(groups)
    halves = get_type(scales[..., 0], "f16")
    each, each_group = "affine_map<(n, g, k) -> (n, g, k)>", "affine_map<(n, g, k) -> (n, g)>"
    definition = f"""\
%{name}.integers = arith.constant dense_resource<{name}> : {narrow}
  %{name}.scales = arith.constant dense_resource<{name}.scales> : {halves}
  %{name}.empty = tensor.empty() : {wide}
  %{name}.groups = linalg.generic {{indexing_maps = [{each}, {each_group}, {each}],
                                   iterator_types = ["parallel", "parallel", "parallel"]}}
      ins(%{name}.integers, %{name}.scales : {narrow}, {halves}) outs(%{name}.empty : {wide}) {{
  ^bb0(%integer: i{bits}, %half: f16, %unused: f32):
    %float = arith.sitofp %integer : i{bits} to f32
    %scale = arith.extf %half : f16 to f32
    %product = arith.mulf %float, %scale : f32
    linalg.yield %product : f32
  }} -> {wide}
  %{name} = tensor.collapse_shape %{name}.groups [[0], [1, 2]] : {wide} into {get_type(data)}"""
    return Weight(name, value, {name: packed, f"{name}.scales": scales[..., 0]}, definition)
