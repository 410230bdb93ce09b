//===- Workgroup.h - Exchanges within a workgroup ---------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_WORKGROUP_H
#define CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_WORKGROUP_H

#include "Compiler/Analysis/Reductions.h"
#include "Compiler/Emit/Index.h"
#include "Compiler/IR/Dialect.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::tospirv {

/// These convert between a value and the type that `getWordType` gives for it.
Value buildWord(OpBuilder &builder, Location loc, Value value);
Value buildFromWord(OpBuilder &builder, Location loc, Value word, Type type);

/// Numbers the invocations of a one-dimensional workgroup, and lets them
/// exchange values. All of them must reach each exchange together.
class Workgroup {
public:
  /// `builder` is at the start of the code of a `gpu.launch`.
  Workgroup(OpBuilder &builder, Location loc, IndexBuilder &math,
            StrategyAttr strategy, const TargetDescription &target);

  const Index &getInvocation() const { return invocation; }
  /// Returns the subgroup size that the code relies on, or 0.
  int64_t getSubgroupSize() const { return subgroupSize; }
  const Index &getLane() const { return lane; }
  const Index &getSubgroup() const { return subgroup; }

  /// Returns a new array in workgroup memory.
  Value allocate(Type type, int64_t count);

  /// Whether `broadcast` takes values of `type`.
  bool canShuffle(Type type) const;
  /// Returns the `value` that lane `source` of this subgroup has.
  Value broadcast(Value value, int64_t source);

  /// Combines `value` over each run of `count` invocations, a power of two. All
  /// of them get the same result.
  Value reduce(Value value, const Combiner &combiner, int64_t count);

private:
  Value shuffle(Value value, int64_t operand, gpu::ShuffleMode mode);

  OpBuilder &builder;
  Location loc;
  IndexBuilder &math;
  int64_t size;
  int64_t subgroupSize = 0;
  Index invocation, subgroup, lane;
  DenseMap<Type, Value> scratch;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_WORKGROUP_H
