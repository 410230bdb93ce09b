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

/// Reads the next bytes of some input into a span, and returns how many. That
/// is less than the span's size only at the end of the input.
using ByteSource = std::function<size_t(std::span<std::byte>)>;

/// Reads a .npy file. NumPy saves 8-bit floats as raw bytes, without their
/// format, so those are taken to be of the type `wanted` if that is one of
/// them.
HostArray parseNpy(const ByteSource &source,
                   bundle::ElementType wanted = bundle::ElementType::F32);
/// Returns the start of a .npy file, which `array.bytes` completes. An array of
/// `index` must first be converted to i64.
std::string printNpyHeader(const HostArray &array);

/// Returns the method call that converts a NumPy array to `type`, such as
/// `.astype('float32')`, for error messages.
std::string getNumpyConversion(bundle::ElementType type);

/// Parses a type and values, such as `2x2xf32=1,2,3,4`.
HostArray parseInline(std::string_view text);
/// Parses values without a type, such as `[1,2,3]`, as elements of `parameter`.
HostArray parseUntyped(std::string_view text,
                       const bundle::Parameter &parameter);
/// Returns the form that `parseInline` reads, but with `...` for any elements
/// after the first `maxElements`.
std::string printInline(const HostArray &array, size_t maxElements);

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_TOOLS_TOSPIRV_RUN_HOSTARRAY_H
