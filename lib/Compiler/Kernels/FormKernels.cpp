//===- FormKernels.cpp - Outline groups and launches ----------------------===//
//
// Up to here, a function mixes the host's code with the device's. This pass
// moves each group of fused tensor ops (Fusion.h), and each `gpu.launch`, into
// a `tospirv.kernel` (Outliner.h), and leaves a launch in its place:
//
//   %a = linalg.generic ins(%x)        %out = memref.alloc()
//   %b = linalg.generic ins(%a)   =>   tospirv.launch @elementwise_0(%x, %out)
//                                      %b = tospirv.as_tensor %out
//
// This also bufferizes the program, since each result that is used outside its
// kernel gets an array of its own.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Kernels/Passes.h"

#include "Bundle/Manifest.h"
#include "Common/Runs.h"
#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/Types.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Kernels/Descriptions.h"
#include "Compiler/Kernels/ElideCopies.h"
#include "Compiler/Kernels/Fusion.h"
#include "Compiler/Kernels/Outliner.h"
#include "ConvertToSPIRV/IndexArithmetic.h"
#include "mlir/Analysis/TopologicalSortUtils.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_FORMKERNELSPASS
#include "Compiler/Kernels/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

/// Makes an access to one element of a host's array an access to its flat
/// storage.
static void flattenAccess(gpu::LaunchOp launch, ElementAccess access,
                          ShapeResolver &shapes) {
  Value base = getBaseMemRef(access.memref.get());
  if (launch.getBody().isAncestor(base.getParentRegion()))
    return;
  Location loc = access.memref.getOwner()->getLoc();
  OpBuilder builder(launch);
  IndexArithmetic math(builder, loc);
  auto type = cast<MemRefType>(base.getType());
  int64_t size =
      type.hasStaticShape() ? type.getNumElements() : ShapedType::kDynamic;
  Value flat = ReshapeOp::create(builder, loc,
                                 MemRefType::get(size, type.getElementType()),
                                 base, math.product(shapes.getSizes(base)));

  const Layout &layout = shapes.getLayout(access.memref.get());
  builder.setInsertionPoint(access.memref.getOwner());
  Value position = math.linearize(
      layout.offset, access.indices.getAsOperandRange(), layout.strides);
  access.memref.set(flat);
  access.indices.assign(position);
}

/// States on `run`, an access to flat storage, the alignment that the
/// arithmetic of its position shows. Part of that arithmetic may be the host's,
/// and the kernel will see only its results. The ABI stage may move an array
/// within its binding, by multiples of `kBindingAlignment`.
template <typename Op>
static void noteAlignment(Op run, Divisibility &divisibility) {
  if (!run.getBase().template getDefiningOp<ReshapeOp>())
    return;
  uint64_t bytes = divisibility.getDivisor(run.getIndices().front()) *
                   getStorageSize(run.getMemRefType().getElementType());
  run.setAlignment(
      std::min<uint64_t>(std::max(bytes, run.getAlignment().value_or(1)),
                         bundle::kBindingAlignment));
}

/// Flattens each access of `launch` to an array of the host. The kernel then
/// needs only the storage of that array, and no view of it.
static void flattenAccesses(gpu::LaunchOp launch, ShapeResolver &shapes) {
  launch.walk([&](memref::GetGlobalOp global) {
    if (!global.getType().getMemorySpace())
      global->moveBefore(launch);
  });
  launch.walk([&](tensor::ExtractOp extract) {
    if (launch.getBody().isAncestor(extract.getTensor().getParentRegion()))
      return;
    IRRewriter rewriter(launch);
    Value memref =
        buildMemRefView(rewriter, extract.getLoc(), extract.getTensor());
    rewriter.setInsertionPoint(extract);
    rewriter.replaceOpWithNewOp<memref::LoadOp>(extract, memref,
                                                extract.getIndices());
  });
  launch.walk([&](Operation *op) {
    if (std::optional<ElementAccess> access = getElementAccess(op))
      flattenAccess(launch, *access, shapes);
  });
  Divisibility divisibility;
  launch.walk([&](vector::LoadOp run) { noteAlignment(run, divisibility); });
  launch.walk([&](vector::StoreOp run) { noteAlignment(run, divisibility); });
}

/// An invocation holds no tensor. It can only read elements of the host's.
static LogicalResult checkDeviceCode(Operation *owner) {
  return failure(contains(owner, [&](Operation *op) {
    auto isTensor = llvm::IsaPred<TensorType>;
    if (op == owner || isa<tensor::ExtractOp>(op) ||
        (llvm::none_of(op->getOperandTypes(), isTensor) &&
         llvm::none_of(op->getResultTypes(), isTensor)))
      return false;
    op->emitError() << "'" << op->getName()
                    << "' cannot work on a tensor inside a kernel; read its "
                       "elements with tensor.extract, or use a memref";
    return true;
  }));
}

/// Returns the stem of the name of a kernel whose first member is `first`.
static StringRef getKind(Operation *first) {
  auto root = dyn_cast<KernelRootOpInterface>(first);
  return root ? root.getKernelName() : "elementwise";
}

/// Whether all that `group` does is to store a whole array to another.
static bool copiesWholeArray(const FusionGroup &group) {
  auto store =
      dyn_cast<bufferization::MaterializeInDestinationOp>(group.members.back());
  if (!store || group.members.size() != 2 || !isWholeView(store.getDest()) ||
      !llvm::all_of(group.producers, llvm::IsaPred<tensor::EmptyOp>))
    return false;
  // The other member is the copy that fusion has put before the store.
  Value source = group.members.front()->getOperand(0);
  auto view = source.getDefiningOp<AsTensorOp>();
  return !view || isWholeView(view.getSource());
}

static LogicalResult formKernels(func::FuncOp function, Outliner &outliner) {
  for (Operation *op : getHostOps(function))
    if (hasDeviceRegions(op) && failed(checkDeviceCode(op)))
      return failure();
  {
    ShapeResolver shapes;
    function.walk([&](gpu::LaunchOp launch) {
      describeLaunch(launch, shapes);
      flattenAccesses(launch, shapes);
    });
  }
  // Flattening has computed strides anew for each access, and each copy would
  // become a push constant. It has also left views without users, which a
  // kernel would take as arguments.
  IRRewriter rewriter(function);
  DominanceInfo dominance;
  eliminateCommonSubExpressions(rewriter, dominance, function);
  eraseDeadOps(function);

  // One producer may be copied into several kernels, so no op is replaced until
  // all kernels are made.
  SmallVector<FusionGroup, 0> groups = formFusionGroups(function);
  DenseMap<Operation *, const FusionGroup *> groupEndingAt;
  DenseSet<Operation *> grouped;
  for (const FusionGroup &group : groups) {
    groupEndingAt[group.members.back()] = &group;
    grouped.insert_range(group.members);
    grouped.insert_range(group.producers);
  }
  ShapeResolver shapes;
  SmallVector<std::pair<Value, Value>> replacements;
  SmallVector<LaunchOp> copies;
  SmallVector<Operation *> hostOps = getHostOps(function);
  for (Operation *op : hostOps) {
    if (isa<gpu::LaunchOp>(op)) {
      grouped.insert(op);
      if (failed(outliner.outline(op, {}, "launch", shapes)))
        return failure();
    }
    const FusionGroup *group = groupEndingAt.lookup(op);
    if (!group)
      continue;
    SmallVector<Value> results;
    for (Operation *member : group->members)
      for (Value result : member->getResults())
        if (llvm::any_of(result.getUsers(), [&](Operation *user) {
              return !group->members.contains(user);
            }))
          results.push_back(result);
    // Producers were found going backwards.
    SmallVector<Operation *> ops(llvm::reverse(group->producers));
    llvm::append_range(ops, group->members);
    describeGroup(ops, group->members.front(), results, shapes);
    FailureOr<SmallVector<Value>> arrays =
        outliner.outline(ops, results, getKind(group->members.front()), shapes);
    if (failed(arrays))
      return failure();
    for (auto [result, array] : llvm::zip_equal(results, *arrays))
      replacements.emplace_back(result, array);
    if (copiesWholeArray(*group)) {
      auto launch = cast<LaunchOp>(op->getPrevNode());
      if (llvm::count_if(launch->getOperandTypes(),
                         llvm::IsaPred<ShapedType>) == 2)
        copies.push_back(launch);
    }
  }

  for (auto [result, array] : replacements)
    result.replaceAllUsesWith(array);
  for (Operation *op : llvm::reverse(hostOps))
    if (grouped.contains(op) && op->use_empty())
      op->erase();
  eraseDeadOps(function);
  elideCopies(function, copies, outliner.getSymbols());
  eraseDeadOps(function);
  return success();
}

namespace {
struct FormKernelsPass : tospirv::impl::FormKernelsPassBase<FormKernelsPass> {
  void runOnOperation() override {
    Outliner outliner(getOperation());
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (failed(formKernels(function, outliner)))
        return signalPassFailure();
    outliner.eraseUnusedKernels();
  }
};
} // namespace
