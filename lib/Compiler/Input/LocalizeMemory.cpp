//===- LocalizeMemory.cpp - Memory of a workgroup or an invocation --------===//
//
// Each workgroup has workgroup memory of its own, and each invocation private
// memory, wherever the program allocates it. Upstream's promotion allocates it
// before the launch:
//
//   %tile = memref.alloc() : memref<64xf32, #gpu.address_space<workgroup>>
//   gpu.launch ... { memref.store %x, %tile[%thread] ... }
//
// On the host that would be one array, for all workgroups to race on. So the
// allocation and its views are moved into each launch that uses them.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Input/Passes.h"

#include "Compiler/IR/Checks.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/Types.h"
#include "Compiler/IR/Views.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_LOCALIZEMEMORYPASS
#include "Compiler/Input/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

/// Whether `value` is a memref in workgroup or private memory.
static bool isLocal(Value value) {
  return isWorkgroupMemory(value.getType()) || isPrivateMemory(value.getType());
}

static bool isView(Operation *op) {
  return isMemRefView(op) || isa_and_present<memref::ViewOp>(op);
}

/// Fails if the host does anything with `memref` but view it, free it or ask
/// for its sizes. Each launch gets an allocation of its own, so what the host
/// wrote would not reach a launch, nor would the host see what a launch wrote.
static LogicalResult checkHostUses(Value memref) {
  for (Operation *user : memref.getUsers()) {
    if (user->getParentOfType<gpu::LaunchOp>() ||
        isa<gpu::DeallocOp, memref::DeallocOp, memref::DimOp>(user))
      continue;
    if (!isView(user))
      return emitError(user->getLoc())
             << "'" << getWrittenName(user)
             << "' uses the memory of a workgroup or an invocation outside "
                "the gpu.launch that it belongs to; move the op into the "
                "launch, or use a memref without a memory space";
    if (failed(checkHostUses(user->getResult(0))))
      return failure();
  }
  return success();
}

/// Clones the allocation of `memref`, a value of the host, and the views that
/// lead from there to `memref`. `mapping` holds what has been cloned so far.
static LogicalResult rebuild(OpBuilder &builder, Value memref,
                             IRMapping &mapping) {
  if (mapping.contains(memref))
    return success();
  Operation *op = memref.getDefiningOp();
  if (!isView(op) &&
      !isa_and_present<memref::AllocOp, memref::AllocaOp, memref::GetGlobalOp>(
          op))
    return emitError(memref.getLoc())
           << "the memory of a workgroup or an invocation, " << memref.getType()
           << ", cannot be passed to a gpu.launch; allocate it in the launch";
  if (failed(isView(op) ? rebuild(builder, op->getOperand(0), mapping)
                        : checkHostUses(memref)))
    return failure();
  builder.clone(*op, mapping);
  return success();
}

static bool mayBeWritten(Value memref) {
  return llvm::any_of(memref.getUsers(), [&](Operation *user) {
    return isView(user) ? mayBeWritten(user->getResult(0))
                        : mightHaveEffect<MemoryEffects::Write>(user, memref);
  });
}

static LogicalResult localizeMemory(gpu::LaunchOp launch) {
  Region &body = launch.getBody();
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(body, captured);
  auto builder = OpBuilder::atBlockBegin(&body.front());
  IRMapping mapping;
  for (Value memref : llvm::make_filter_range(captured, isLocal)) {
    if (failed(rebuild(builder, memref, mapping)))
      return failure();
    replaceAllUsesInRegionWith(memref, mapping.lookup(memref), body);
  }
  // A launch that only reads such memory expects to find what another wrote.
  for (Operation &op : body.front())
    if (isa<memref::AllocOp, memref::AllocaOp>(op) &&
        llvm::is_contained(llvm::make_second_range(mapping.getOperationMap()),
                           &op) &&
        !mayBeWritten(op.getResult(0)))
      return launch.emitError(
          "this launch reads the memory of a workgroup or an invocation, but "
          "never writes it; such memory keeps nothing from an earlier launch, "
          "so use a memref without a memory space");
  return success();
}

namespace {
struct LocalizeMemoryPass
    : tospirv::impl::LocalizeMemoryPassBase<LocalizeMemoryPass> {
  void runOnOperation() override {
    for (Operation *op : getHostOps(getOperation()))
      if (auto launch = dyn_cast<gpu::LaunchOp>(op);
          launch && failed(localizeMemory(launch)))
        return signalPassFailure();
  }
};
} // namespace
