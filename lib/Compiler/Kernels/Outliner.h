//===- Outliner.h - Ops to kernels ------------------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_KERNELS_OUTLINER_H
#define CONVERTTOSPIRV_LIB_COMPILER_KERNELS_OUTLINER_H

#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Dialect.h"

namespace mlir::tospirv {

/// Copies ops of the host into kernels, and builds their launches.
///
/// A kernel's `@body` takes flat memrefs and integers, and rebuilds from them
/// each tensor and memref that the ops use.
class Outliner {
public:
  explicit Outliner(ModuleOp module) : symbols(module) {}

  /// Builds before the last of `ops` a launch that does what they do, and that
  /// writes each of `results` to a new array. Returns those arrays as tensors.
  /// The caller erases the ops.
  FailureOr<SmallVector<Value>> outline(ArrayRef<Operation *> ops,
                                        ValueRange results, StringRef kind,
                                        ShapeResolver &shapes);

  /// Erases the kernels whose launches have all been erased.
  void eraseUnusedKernels();

  SymbolTable &getSymbols() { return symbols; }

private:
  /// Adds `kernel` to the module, unless one like it is there already.
  KernelOp intern(KernelOp kernel, Operation *user);

  SymbolTable symbols;
  DenseMap<llvm::hash_code, SmallVector<KernelOp, 1>> kernels;
  unsigned numKernels = 0;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_KERNELS_OUTLINER_H
