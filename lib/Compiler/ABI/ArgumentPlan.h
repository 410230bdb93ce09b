//===- ArgumentPlan.h - A kernel's arguments as resources -------*- C++ -*-===//
//
// Normally each memref argument of a kernel gets a binding, and each 32 bits of
// its scalars, a *word*, get a push constant. Where that would exceed the
// limits of the target, there are three remedies:
//
// - An array that exceeds the range of a binding is bound in *pieces*, a
//   binding each, and every access branches to the piece that has its element.
// - If there are too many arrays, the host copies the smallest into one array
//   with a *shared* binding, and passes the offset of each as a word.
// - Words beyond the push constants *spill* to one more buffer.
//
// Where loads through a device address are cheaper, an array that is only read
// may be *addressed*: the kernel gets its address besides its binding.
//
// A kernel with assertions also gets a binding for a *status word*, in which it
// tells the runtime which one failed.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_ABI_ARGUMENTPLAN_H
#define CONVERTTOSPIRV_LIB_COMPILER_ABI_ARGUMENTPLAN_H

#include "Compiler/IR/Dialect.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::tospirv {

/// Where the arguments of a kernel go. Numbers are those of its arguments
/// before lowering.
struct ArgumentPlan {
  struct Buffer {
    unsigned argument;
    bool read = false, write = false;
    /// Whether it may be the same memory as another, and one is written.
    bool isAliased = false;
    /// The bindings that it takes: more than one if it exceeds their range.
    int64_t pieces = 1;
    /// Whether each launch binds only a window of the array (Fallbacks.h).
    bool isWindowed = false;
    bool isAddressed = false;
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

/// Returns the bytes of `memref`, if its type states them.
std::optional<int64_t> getStaticBytes(Value memref);

/// Returns the bytes that each piece of an array has.
int64_t getPieceBytes(const TargetLimits &limits);

/// Returns how many bytes `access` covers, of which `getElementAccess` knows.
int64_t getAccessedBytes(Operation *access);

/// Returns the accesses to `argument`, or nothing if one of
/// them cannot be sent to another place.
std::optional<SmallVector<Operation *>> findElementAccesses(Value argument);

/// Whether `use` of an array is a load that should go through its address.
bool suitsAddress(OpOperand &use);

/// Marks the buffers of `plan` that gain from an address, for as long as the
/// push constants have room.
void chooseAddresses(ArgumentPlan &plan, gpu::GPUFuncOp function,
                     const TargetLimits &limits);

/// How arrays that may exceed the range of a binding are bound.
struct BindingOptions {
  /// Binding and push constant numbers follow the arguments, and nothing is
  /// split or shared.
  bool keepsArguments = false;
  /// If the arrays cannot be bound within the target's range, they are bound
  /// whole all the same. The schedule then asks the device for its range.
  bool mayExceedRange = false;
  /// The arguments that are bound by windows, and those of them for which a
  /// window of several pieces is worth the bindings.
  SmallVector<unsigned> windowed = {}, inPieces = {};
};

/// Tries ways to bind the arguments of `function`, from the best to the worst,
/// and returns the first that is within the target's number of bindings.
FailureOr<ArgumentPlan> planArguments(gpu::GPUFuncOp function, bool hasStatus,
                                      const TargetLimits &limits,
                                      const BindingOptions &options);

/// Gives `function`, the entry point of `kernel`, an argument for each
/// array's binding and each push constant, and records that ABI on `kernel`.
FailureOr<ArgumentPlan> lowerArguments(KernelOp kernel, gpu::GPUFuncOp function,
                                       const TargetLimits &limits,
                                       const BindingOptions &options);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_ABI_ARGUMENTPLAN_H
