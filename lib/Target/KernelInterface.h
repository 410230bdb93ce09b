//===- KernelInterface.h - A kernel's arguments as resources ----*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_TARGET_KERNELINTERFACE_H
#define CONVERTTOSPIRV_LIB_TARGET_KERNELINTERFACE_H

#include "Dialect/Dialect.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::tospirv {

/// Where the arguments of a kernel go. Numbers are those of its arguments
/// before lowering.
struct KernelInterface {
  struct Buffer {
    unsigned argument;
    bool read = false, write = false;
    /// Whether it may be the same memory as another, and one is written.
    bool isAliased = false;
    /// The bindings that it takes: more than one if it exceeds their range.
    int64_t pieces = 1;
  };
  /// 32 bits of an integer argument, or the byte offset of a shared buffer.
  struct Word {
    enum class Kind : uint8_t { Low, High, Offset };
    unsigned argument;
    Kind kind;
  };

  /// Bindings are numbered in the order of these, then come one for all
  /// `sharedBuffers`, one for the words that spill, and the status word.
  SmallVector<Buffer> buffers;
  SmallVector<Buffer> sharedBuffers;
  /// The first `numPushed` are push constants, and the rest spill.
  SmallVector<Word> words;
  size_t numPushed = 0;
};

/// Gives `function`, the entry point of `kernel`, an argument for each view of
/// a binding and each push constant, and records that ABI on `kernel`. If
/// `keepsArguments`, binding and push constant numbers follow the arguments.
FailureOr<KernelInterface> lowerKernelInterface(KernelOp kernel,
                                                gpu::GPUFuncOp function,
                                                const TargetLimits &limits,
                                                bool keepsArguments);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_TARGET_KERNELINTERFACE_H
