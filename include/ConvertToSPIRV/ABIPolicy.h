//===- ABIPolicy.h - What a back end lets a kernel rely on ------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_ABIPOLICY_H
#define CONVERTTOSPIRV_ABIPOLICY_H

namespace mlir::tospirv {

/// What the engine that runs a back end's kernels can do. The compiler asks for
/// this before it assigns bindings.
struct ABIPolicy {
  /// Whether the engine runs *fallbacks*: copies of a kernel for arrays that
  /// exceed the range of a binding, or for rows that exceed a driver's limit on
  /// loops. They need movable bindings and procedures in the schedule.
  bool hasFallbacks = false;
  /// Whether a kernel can ask a buffer for its length. If so, the accesses that
  /// the compiler cannot check are clamped to it.
  bool clampsAccesses = false;

  // Not defaulted, because a back end may be compiled as C++17.
  bool operator==(const ABIPolicy &other) const {
    return hasFallbacks == other.hasFallbacks &&
           clampsAccesses == other.clampsAccesses;
  }
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_ABIPOLICY_H
