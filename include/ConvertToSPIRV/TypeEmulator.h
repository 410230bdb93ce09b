//===- TypeEmulator.h - Types that a target lacks ---------------*- C++ -*-===//
//
// The only scalars that every SPIR-V target has are i1, i32 and f32. The
// Emulate phase of `convert-to-spirv` keeps a value of a type that the target
// lacks in one or more integers, its *carriers*: an f16 in an i32, or an i64 in
// two i32. A dialect whose ops can meet such types adds conversion patterns
// that compute on the carriers, and TypeEmulator is the type converter of those
// patterns.
//
// Every pattern may assume one invariant, and must keep it. For integers and
// floats alike, a carrier holds the value's bit pattern in its low bits, and
// zeros above them. So the i8 -1 is carried as 0x000000ff.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_TYPEEMULATOR_H
#define CONVERTTOSPIRV_TYPEEMULATOR_H

#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "mlir/Transforms/DialectConversion.h"
#include "llvm/ADT/DenseSet.h"

namespace mlir::tospirv {

/// The type converter of one step of the Emulate phase. Earlier phases have cut
/// vectors of emulated types to scalars and flattened memory, so patterns meet
/// only scalars, complex numbers and one-dimensional memrefs of such types.
class TypeEmulator : public TypeConverter {
public:
  /// The steps, in order. A carrier may itself be emulated by a later step: an
  /// f64 becomes an i64, which becomes two i32.
  enum class Step {
    /// A dialect's type that SPIR-V cannot keep in one value becomes its
    /// members. This step belongs to the Split phase, and so meets vectors and
    /// views too. The two ready-made patterns below suit it as they are.
    Aggregates,
    /// A buffer whose elements the target cannot load or store becomes a buffer
    /// of integers. Values keep their types.
    Buffers,
    /// Without Float64, an f64 becomes an i64, and a `complex<f64>` two i64.
    Double,
    /// Any other scalar that the target lacks becomes an i32, or an i64 if it
    /// has over 32 bits. A complex number of such scalars becomes two of them.
    Narrow,
    /// Without Int64, an i64 becomes two i32: the low half, then the high half.
    Wide,
  };

  /// Buffers of the types in `atomicBuffers` are given elements of at least 32
  /// bits, since SPIR-V has no narrower atomic instructions. For
  /// `functionScope`, see `getFunctionScope`.
  TypeEmulator(Step step, const spirv::TargetEnv &targetEnv,
               llvm::DenseSet<Type> atomicBuffers = {},
               Operation *functionScope = nullptr);
  TypeEmulator(const TypeEmulator &) = delete;
  TypeEmulator &operator=(const TypeEmulator &) = delete;

  Step getStep() const { return step; }
  const spirv::TargetEnv &getTargetEnv() const { return targetEnv; }

  /// A pattern may put code that is too long to repeat into a `func.func`, and
  /// call that. It may add the function to a symbol table that is the returned
  /// op or lies inside it. Null if patterns may add no functions.
  Operation *getFunctionScope() const { return functionScope; }

  /// Returns the bits that `scalar` takes in a buffer: its width, rounded up to
  /// a power of two and to at least 8.
  static unsigned getNaturalBits(Type scalar);

  /// Returns how many bits apart the scalars of an emulated buffer lie. That is
  /// `getNaturalBits`, except in memory that only one invocation can see. No
  /// host reads that memory, so each scalar gets at least 32 bits, and can be
  /// stored without touching its neighbors.
  static unsigned getScalarStride(MemRefType type);

  /// Returns whether the target cannot load and store `scalar` in memory of the
  /// class `storage`, so that a buffer of it becomes a buffer of integers.
  static bool needsIntegerStorage(Type scalar, spirv::StorageClass storage,
                                  const spirv::TargetEnv &targetEnv);

  /// Adds patterns for ops that hand values on without looking at them, such as
  /// calls, loops and terminators. Each is rebuilt with the carriers in place
  /// of its operands, results and block arguments.
  template <typename... Ops>
  void addForwardingPatterns(RewritePatternSet &patterns) const {
    (addForwardingPattern(Ops::getOperationName(), patterns), ...);
  }

  /// Adds patterns for ops that work bit by bit, such as a select or a bitwise
  /// and. Each is repeated for every carrier of a value. The op must turn zero
  /// bits into zero bits, or it would break the invariant, as a bitwise not
  /// would.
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
