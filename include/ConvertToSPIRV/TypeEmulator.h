//===- TypeEmulator.h - Types that a target lacks ---------------*- C++ -*-===//
//
// What the Emulate phase of `convert-to-spirv` tells a dialect's patterns.
//
// One invariant holds for every emulated scalar, integer or float: its carrier
// holds the value's bit pattern in the low bits, and zeros above them.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_TYPEEMULATOR_H
#define CONVERTTOSPIRV_TYPEEMULATOR_H

#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "mlir/Transforms/DialectConversion.h"
#include "llvm/ADT/DenseSet.h"

namespace mlir::tospirv {

/// The type converter of one step of the Emulate phase. Vectors of emulated
/// types are cut to scalars, and buffers are flattened, before the first step.
class TypeEmulator : public TypeConverter {
public:
  /// The steps, in order. Each one may leave types for those after it.
  enum class Step {
    /// A buffer whose elements the target cannot load or store becomes a buffer
    /// of integers. Values keep their types.
    Buffers,
    /// Without Float64, an f64 becomes an i64, and a complex number of them
    /// two.
    Double,
    /// Any other scalar that the target lacks becomes i32, or i64 if it is
    /// wider. A
    /// complex number of such scalars becomes two of them.
    Narrow,
    /// Without Int64, an i64 becomes two i32: the low half, then the high half.
    Wide,
  };

  /// Buffers of the types in `atomicBuffers` are given elements of at least 32
  /// bits, since SPIR-V has no narrower atomic instructions.
  TypeEmulator(Step step, const spirv::TargetEnv &targetEnv,
               llvm::DenseSet<Type> atomicBuffers = {},
               Operation *functionScope = nullptr);
  TypeEmulator(const TypeEmulator &) = delete;
  TypeEmulator &operator=(const TypeEmulator &) = delete;

  Step getStep() const { return step; }
  const spirv::TargetEnv &getTargetEnv() const { return targetEnv; }

  /// Returns the op in which patterns may add functions to symbol tables, for
  /// code that is too long to repeat. Null if they may add none.
  Operation *getFunctionScope() const { return functionScope; }

  /// Returns the size of `scalar` in a buffer: a power of two of whole bytes.
  static unsigned getNaturalBits(Type scalar);

  /// Returns how many bits apart the scalars of an emulated buffer lie: their
  /// natural size, except in memory that only one invocation can see, where
  /// each has at least a word to itself.
  static unsigned getScalarStride(MemRefType type);

  /// Returns whether `scalar` is emulated in memory of the class `storage`.
  static bool needsIntegerStorage(Type scalar, spirv::StorageClass storage,
                                  const spirv::TargetEnv &targetEnv);

  /// Adds patterns for ops that hand values on without looking at them, such as
  /// calls, loops and terminators. Each is rebuilt with the carriers in place
  /// of its operands, results and block arguments.
  template <typename... Ops>
  void addForwardingPatterns(RewritePatternSet &patterns) const {
    (addForwardingPattern(Ops::getOperationName(), patterns), ...);
  }

  /// Adds patterns for ops that treat all bits alike and keep zeros zero, such
  /// as a select or a bitwise and. Each is repeated for every carrier of a
  /// value.
  template <typename... Ops>
  void addPiecewisePatterns(RewritePatternSet &patterns) const {
    (addPiecewisePattern(Ops::getOperationName(), patterns), ...);
  }

private:
  // Virtual, so that a plugin can call these without linking to the library.
  virtual void addForwardingPattern(StringRef name,
                                    RewritePatternSet &patterns) const;
  virtual void addPiecewisePattern(StringRef name,
                                   RewritePatternSet &patterns) const;
  Type convertBuffer(MemRefType type) const;
  void convertValue(Type type, SmallVectorImpl<Type> &carriers) const;

  Step step;
  spirv::TargetEnv targetEnv;
  llvm::DenseSet<Type> atomicBuffers;
  Operation *functionScope;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_TYPEEMULATOR_H
