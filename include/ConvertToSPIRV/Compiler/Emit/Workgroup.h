//===- Workgroup.h - Exchanges within a workgroup ---------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_COMPILER_EMIT_WORKGROUP_H
#define CONVERTTOSPIRV_COMPILER_EMIT_WORKGROUP_H

#include "ConvertToSPIRV/Compiler/Emit/ControlFlow.h"
#include "ConvertToSPIRV/Compiler/IR/Combination.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::tospirv {

/// Numbers the invocations of a one-dimensional workgroup, and lets them
/// exchange values. All of them must reach each exchange together.
class Workgroup {
public:
  /// The builder of `math` is at the start of the code of a `gpu.launch`. A
  /// `subgroupSize` of 0 means that the code does not rely on subgroups.
  Workgroup(IndexBuilder &math, Index id, int64_t size, int64_t subgroupSize);

  /// Returns the number of this workgroup, and of this invocation within it.
  const Index &getId() const { return id; }
  const Index &getInvocation() const { return invocation; }

  /// Returns the number of invocations.
  int64_t getSize() const { return size; }

  /// Returns the subgroup size that the code relies on, or 0. The lane and the
  /// subgroup are known only if it does.
  int64_t getSubgroupSize() const { return subgroupSize; }
  const Index &getLane() const { return lane; }
  const Index &getSubgroup() const { return subgroup; }

  /// Returns a new memref in workgroup memory.
  Value allocate(Type type, int64_t count);

  /// Whether `broadcast` takes values of `type`.
  bool canShuffle(Type type) const;
  /// Returns the `value` that lane `source` of this subgroup has.
  Value broadcast(Value value, int64_t source);

  /// Merges `state` over each run of `count` invocations, a power of two, and
  /// gives the result to all of them. `merge` must be commutative.
  Values reduce(ValueRange state, MergeFn merge, int64_t count);

private:
  friend class Merger;

  Value shuffle(Value value, int64_t operand, gpu::ShuffleMode mode);

  OpBuilder &builder;
  Location loc;
  IndexBuilder &math;
  int64_t size, subgroupSize;
  Index id, invocation, subgroup, lane;
  /// The memrefs through which states are merged, by their type and a number.
  DenseMap<std::pair<Type, size_t>, Value> scratch;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_COMPILER_EMIT_WORKGROUP_H
