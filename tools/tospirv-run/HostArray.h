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
};

/// Fills as much of its argument as it has left, and returns how much.
using ByteSource = std::function<size_t(std::span<std::byte>)>;

/// NumPy saves all 8-bit floats alike, as raw bytes. They are taken to be of
/// the type `wanted`, if that is one of them.
HostArray parseNpy(const ByteSource &source,
                   bundle::ElementType wanted = bundle::ElementType::F32);
/// Returns what goes before the bytes of `array`, which is not of `index`.
std::string printNpyHeader(const HostArray &array);

/// Returns the Python that converts a NumPy array to `type`, after its name.
std::string getNumpyConversion(bundle::ElementType type);

HostArray parseInline(std::string_view text);
/// Parses values without a type, such as `[1,2,3]`, as elements of `parameter`.
HostArray parseUntyped(std::string_view text,
                       const bundle::Parameter &parameter);
/// Leaves out the elements after the first `maxElements`.
std::string printInline(const HostArray &array, size_t maxElements);

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_TOOLS_TOSPIRV_RUN_HOSTARRAY_H
