"""Moves the weights of a Hugging Face Llama model into and out of llama.cpp's format, GGUF."""

import pathlib
from typing import Any

import gguf
import numpy as np

from spec import Array


def get_weights(model: Any) -> dict[str, Array]:
    """Views of the model's weights, by their GGUF names and with rows in llama.cpp's order.

    A rotary embedding turns pairs of a head's elements. Hugging Face pairs the head's two halves
    and llama.cpp pairs neighbours, so the rows that make queries and keys are interleaved.
    """
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, model.config.num_hidden_layers)
    weights = {}
    for name, parameter in model.named_parameters():
        view = parameter.detach()
        if "q_proj" in name or "k_proj" in name:
            view = view.unflatten(0, (-1, 2, model.config.head_dim // 2)).transpose(1, 2)
        weights[names.get_name(name, try_suffixes=[".weight"])] = view.numpy()
    return weights


def write(model: Any, path: pathlib.Path) -> None:
    """Writes an f32 file. It has no tokenizer, since the benchmarks give token ids."""
    config = model.config
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_file_type(gguf.LlamaFileType.ALL_F32)
    writer.add_tokenizer_model("none")
    writer.add_vocab_size(config.vocab_size)
    writer.add_context_length(config.max_position_embeddings)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_rope_dimension_count(config.head_dim)
    writer.add_rope_freq_base(config.rope_parameters["rope_theta"])
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    for name, view in get_weights(model).items():
        writer.add_tensor(name, view.reshape(-1, view.shape[-1]) if view.ndim > 1 else view)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def read(path: pathlib.Path, model: Any) -> None:
    """Replaces the model's weights by those of the file, dequantized."""
    weights = get_weights(model)
    for tensor in gguf.GGUFReader(path).tensors:
        view = weights[tensor.name]
        np.copyto(view, gguf.dequantize(tensor.data, tensor.tensor_type).reshape(view.shape))
