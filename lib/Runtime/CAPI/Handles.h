//===- Handles.h - What the C API's functions share -------------*- C++ -*-===//
//
// Each handle wraps a C++ object. Arrays and programs share ownership of their
// executor, and so of the device, which is why handles can be destroyed in any
// order. Each function that can fail runs inside `guard`.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_CAPI_HANDLES_H
#define CONVERTTOSPIRV_LIB_RUNTIME_CAPI_HANDLES_H

// First, since it configures the Vulkan headers.
#include "Runtime/Vulkan/Vulkan.h"

#include "ConvertToSPIRV/RuntimeVulkan.h"
#include "Runtime/Program.h"
#include "Support/Error.h"

// NOLINTBEGIN(readability-identifier-naming)
struct tospirv_error {
  std::string message;
};

struct tospirv_device {
  std::shared_ptr<mlir::tospirv::runtime::Executor> executor;
  std::string target;
  std::filesystem::path cacheDirectory;
};

struct tospirv_array {
  std::shared_ptr<mlir::tospirv::runtime::Executor> executor;
  /// It has no storage once a call has consumed it.
  mlir::tospirv::runtime::TypedArray typed;
  /// The application's buffer range, if it wraps one.
  std::shared_ptr<mlir::tospirv::runtime::Memory> borrowed = nullptr;
};

struct tospirv_program {
  mlir::tospirv::runtime::Program program;
  /// For each function, the types of its arguments and then of its results. A
  /// `tospirv_signature` points into these.
  std::map<const mlir::tospirv::bundle::Function *, std::vector<tospirv_type>>
      types = {};
};
// NOLINTEND(readability-identifier-naming)

namespace mlir::tospirv::runtime {

/// Returns the error to report when there is no memory to make one. It is
/// static, and is never deleted.
tospirv_error *getOutOfMemoryError();

/// Runs `body`, and returns any exception as an error. The outer `try` is for
/// when making that error runs out of memory too.
template <typename Body>
tospirv_error *guard(Body body) noexcept {
  try {
    try {
      body();
      return nullptr;
    } catch (const std::bad_alloc &) {
      throw;
    } catch (const std::exception &error) {
      return new tospirv_error{error.what()};
    }
  } catch (const std::bad_alloc &) {
    return getOutOfMemoryError();
  }
}

/// Returns `*pointer`, or fails with the argument's `name` if it is null.
template <typename T>
T &require(T *pointer, const char *name) {
  if (!pointer)
    fail("'", name, "' is null");
  return *pointer;
}

/// The same for `count` elements. If there are none, the pointer may be null.
template <typename T>
std::span<T> require(T *pointer, size_t count, const char *name) {
  return {count == 0 ? nullptr : &require(pointer, name), count};
}

/// The result points into `shape`.
inline tospirv_type wrap(bundle::ElementType element, const Shape &shape) {
  return {tospirv_element(element), shape.size(), shape.data()};
}

inline const bundle::Function &getFunction(const tospirv_program *program,
                                           const char *name) {
  return getFunction(require(program, "program").program.getVariant(),
                     &require(name, "function"));
}

/// Ends a message about an array that has no storage.
constexpr const char *kConsumed =
    "was given up, and an earlier call has consumed it";

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_LIB_RUNTIME_CAPI_HANDLES_H
