//===- Safetensors.h - Files of weights -------------------------*- C++ -*-===//
//
// A safetensors file has three parts: the length of its header as 8 bytes, the
// header, and the data. The header is JSON, with an entry for each tensor:
//
//   {"w": {"dtype": "F32", "shape": [2, 3], "data_offsets": [0, 24]}}
//
// The tensors are row-major and little-endian, and cover the data exactly.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_BUNDLE_SAFETENSORS_H
#define CONVERTTOSPIRV_LIB_BUNDLE_SAFETENSORS_H

#include "Support/Contents.h"

#include <map>
#include <vector>

namespace mlir::tospirv::safetensors {

struct Tensor {
  /// The format's name for the type of the elements, such as "BF16".
  std::string dtype;
  std::vector<int64_t> shape;
  Contents bytes;
};

using Tensors = std::map<std::string, Tensor>;

/// Reads and checks the header of a file, and none of its data. The size of a
/// tensor is checked against its shape unless its `dtype` is unknown here, so
/// that a newer type does not keep a file's other tensors from being used.
Result<Tensors> open(const std::string &path);

/// The same for a `file` that may be anywhere. This throws its errors, in which
/// `kind` says what the file should have been.
Tensors parse(const Contents &file, const char *kind);

/// Returns all that precedes the data in a file of 1-D `U8` tensors, whose
/// names and sizes are given in the order of their data.
std::string
printHeader(std::span<const std::pair<std::string, uint64_t>> tensors);

} // namespace mlir::tospirv::safetensors

#endif // CONVERTTOSPIRV_LIB_BUNDLE_SAFETENSORS_H
