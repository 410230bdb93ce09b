//===- HostArray.h - Arrays in files and on the command line ----*- C++ -*-===//
//
// Reads and writes NumPy's .npy format and the inline form `2x2xf32=1,2,3,4`.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_TOOLS_TOSPIRV_RUN_HOSTARRAY_H
#define CONVERTTOSPIRV_TOOLS_TOSPIRV_RUN_HOSTARRAY_H

#include "Runtime/Array.h"

#include <functional>

namespace mlir::tospirv::runtime {

struct HostArray {
  bundle::ElementType type = bundle::ElementType::F32;
  Shape shape;
  /// Row-major and little-endian, as on the device.
  std::vector<std::byte> bytes;

  size_t size() const { return bytes.size() / getElementSize(type); }
  uint64_t getBits(size_t position) const;
  /// Returns nothing unless the elements are floats.
  std::optional<double> getFloat(size_t position) const;
};

/// Fills as much of its argument as it has left, and returns how much.
using ByteSource = std::function<size_t(std::span<std::byte>)>;

HostArray parseNpy(const ByteSource &source);
/// Returns what goes before the bytes of `array`, which is not of `index`.
std::string printNpyHeader(const HostArray &array);

HostArray parseInline(std::string_view text);
/// Leaves out the elements after the first `maxElements`.
std::string printInline(const HostArray &array, size_t maxElements);

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_TOOLS_TOSPIRV_RUN_HOSTARRAY_H
