//===- GenerateCode.cpp - Have a kernel's root emit its code --------------===//
//
// A kernel arrives as ops on whole tensors, one of which, the *root*, has a
// strategy. It leaves as the scalar code of one invocation. In outline,
//
//   %x = tospirv.as_tensor %in
//   %y = linalg.generic {tospirv.strategy = ...} ins(%x) { math.exp }
//   bufferization.materialize_in_destination %y in writable %out
//
// becomes
//
//   gpu.launch ... {
//     %i = <from the numbers of the workgroup and the invocation>
//     %element = memref.load %in[%i]
//     %result = math.exp %element
//     memref.store %result, %out[%i]
//   }
//
// The root emits that code itself, through a KernelBuilder; Skeletons/Rows.h
// does it for Linalg. This pass then erases the tensors, and tidies up.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Emit/Passes.h"

#include "Compiler/Analysis/Shapes.h"
#include "Compiler/Emit/BlockLoads.h"
#include "Compiler/Emit/GroupAccesses.h"
#include "Compiler/IR/Machine.h"
#include "ConvertToSPIRV/Compiler/Emit/Index.h"
#include "ConvertToSPIRV/Compiler/Emit/KernelBuilder.h"
#include "IRUtils/Blocks.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/LoopInvariantCodeMotionUtils.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_GENERATECODEPASS
#include "Compiler/Emit/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

/// Whether a tensor in `body` is sure to have no elements. The host has checked
/// that sizes agree, so any result may then be empty too.
static bool hasEmptyTensor(Block &body, ShapeResolver &shapes) {
  return llvm::any_of(body, [&](Operation &op) {
    return llvm::any_of(op.getResults(), [&](Value result) {
      return isa<TensorType>(result.getType()) &&
             llvm::any_of(shapes.getSizes(result), isZeroInteger);
    });
  });
}

/// Whether the launch in `body` uses each array that the kernel has to fill.
static bool touchesAllResults(Block &body, ShapeResolver &shapes) {
  return llvm::all_of(body.getOps<bufferization::MaterializeInDestinationOp>(),
                      [&](auto store) {
                        return llvm::any_of(
                            shapes.getLayout(store.getDest()).base.getUsers(),
                            [](Operation *user) {
                              return user->getParentOfType<gpu::LaunchOp>();
                            });
                      });
}

/// Appends a `gpu.launch` to the body that `root` is in.
static LogicalResult emitKernel(KernelOp kernel, KernelRootOpInterface root) {
  Block *body = root->getBlock();
  OpBuilder builder(body->getTerminator());
  IndexBuilder math(builder, root.getLoc());
  ShapeResolver shapes;
  KernelBuilder emitter(root, math, shapes);
  // Asking for the sizes tells `math` which values are not negative.
  for (Operation *op : llvm::to_vector(llvm::make_pointer_range(*body)))
    for (Value result : op->getResults())
      if (isa<ShapedType>(result.getType()))
        emitter.getSizes(result);

  root.emitKernel(root->getAttr(StrategyAttr::kAttrName), emitter);
  if (emitter.hasFailed())
    return failure();
  if (!emitter.getWorkgroup())
    return root.emitOpError("has not launched its kernel");
  if (!touchesAllResults(*body, shapes) && !hasEmptyTensor(*body, shapes))
    return root.emitOpError("has a result that its kernel never stores");
  if (int64_t subgroupSize = emitter.getWorkgroup()->getSubgroupSize())
    kernel.setSubgroupSize(subgroupSize);
  return success();
}

static void eraseTensorOps(func::FuncOp body) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(body.front())))
    if (isa<bufferization::MaterializeInDestinationOp, KernelRootOpInterface,
            tensor::ExtractOp>(op) ||
        llvm::any_of(op.getResultTypes(), llvm::IsaPred<TensorType>))
      op.erase();
}

/// A `tospirv.combine` promises that a reduction may be reordered. Once the
/// loops have been emitted nothing needs that, so its region replaces it.
static void inlineCombinations(func::FuncOp body) {
  body.walk([](CombineOp op) {
    IRRewriter rewriter(op);
    rewriter.replaceOp(op,
                       inlineBlock(rewriter, *op.getBody(), op.getOperands()));
  });
}

/// The emitter builds a value where it is first needed, which may be inside a
/// loop, and builds it again wherever the first is out of scope. This removes
/// that waste.
static void hoistAndMerge(func::FuncOp body) {
  body.walk([](LoopLikeOpInterface loop) { moveLoopInvariantCode(loop); });
  IRRewriter rewriter(body);
  DominanceInfo dominance;
  eliminateCommonSubExpressions(rewriter, dominance, body);
}

namespace {
struct GenerateCodePass
    : tospirv::impl::GenerateCodePassBase<GenerateCodePass> {
  void runOnOperation() override {
    KernelOp kernel = getOperation();
    func::FuncOp body = kernel.getBodyFunction();
    if (!body)
      return;
    // A kernel without a root is a launch already.
    KernelRootOpInterface root = kernel.getRoot();
    if (!root)
      return inlineCombinations(body);
    if (failed(emitKernel(kernel, root)))
      return signalPassFailure();
    eraseTensorOps(body);
    inlineCombinations(body);
    // Accesses can be merged only if their base is the same SSA value, so equal
    // bases are merged first. Grouping then leaves duplicates of its own.
    hoistAndMerge(body);
    Machine machine = Machine::get(getTarget(kernel));
    // A launch with nothing to do has been erased by now.
    if (machine.blockWord > 0 && kernel.getSubgroupSize() != 0)
      for (auto launch : body.getOps<gpu::LaunchOp>())
        formBlockLoads(launch, kernel.getSubgroupSize());
    groupAccesses(body, machine);
    hoistAndMerge(body);
  }
};
} // namespace
