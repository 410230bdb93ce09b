//===- BlockLoads.cpp - One load for a whole subgroup ---------------------===//

#include "Compiler/Emit/BlockLoads.h"

#include "Common/Runs.h"
#include "Compiler/IR/PassBase.h"
#include "Compiler/IR/Types.h"
#include "Compiler/Strategy/AccessCosts.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::tospirv;

namespace {
class BlockLoader {
public:
  BlockLoader(gpu::LaunchOp launch, int64_t lanes)
      : launch(launch), lanes(lanes), builder(launch) {}
  void run();

private:
  std::optional<int64_t> getStride(Value value) const;
  bool areUniform(ValueRange values) const {
    return llvm::all_of(values,
                        [&](Value value) { return getStride(value) == 0; });
  }
  std::optional<int64_t> deriveStride(Operation *op) const;
  void track(Operation *op);
  void rewrite(LoadElementOp load);
  void visit(Block &block);

  gpu::LaunchOp launch;
  int64_t lanes;
  OpBuilder builder;
  Value lane;
  /// The *stride* of a value is by how much it grows from one lane to the next.
  /// One that is *uniform* has the stride 0, and most have none.
  DenseMap<Value, int64_t> strides;
  /// For each value with another stride, a uniform one: that of the first lane.
  IRMapping inFirstLane;
  Divisibility divisibility;
};
} // namespace

std::optional<int64_t> BlockLoader::getStride(Value value) const {
  if (!launch->isAncestor(value.getParentRegion()->getParentOp()))
    return 0;
  auto found = strides.find(value);
  return found == strides.end() ? std::nullopt : std::optional(found->second);
}

std::optional<int64_t> BlockLoader::deriveStride(Operation *op) const {
  if (isa<gpu::LaneIdOp>(op))
    return 1;
  if (isa<gpu::BlockIdOp, gpu::GridDimOp, gpu::SubgroupIdOp>(op) ||
      (isa_and_present<arith::ArithDialect>(op->getDialect()) &&
       areUniform(op->getOperands())))
    return 0;
  // A product would not do, since only a stride of 1 is of use.
  if (auto sum = dyn_cast<arith::AddIOp>(op)) {
    std::optional<int64_t> lhs = getStride(sum.getLhs());
    std::optional<int64_t> rhs = getStride(sum.getRhs());
    if (lhs && rhs && *lhs + *rhs == 1)
      return 1;
  }
  return std::nullopt;
}

void BlockLoader::track(Operation *op) {
  std::optional<int64_t> stride = deriveStride(op);
  if (!stride)
    return;
  for (Value result : op->getResults())
    strides[result] = *stride;
  builder.setInsertionPoint(op);
  if (isa<gpu::LaneIdOp>(op)) {
    lane = op->getResult(0);
    inFirstLane.map(lane,
                    arith::ConstantIndexOp::create(builder, op->getLoc(), 0));
  } else if (stride != 0) {
    builder.clone(*op, inFirstLane);
  }
}

void BlockLoader::rewrite(LoadElementOp load) {
  if (!load.getBase() || getStride(load.getBase()) != 1 ||
      !isa<scf::ForOp>(load->getParentOp()) ||
      load.getMemref().getType().getMemorySpace() ||
      getStorageSize(load.getType()) != kBlockElementBytes)
    return;
  Value base = inFirstLane.lookup(load.getBase());
  int64_t offset = load.getOffsetAttr().getInt();
  int64_t alignment = divisibility.getDivisor(base);
  if (alignment % kBlockAlignment != 0 || offset % kBlockAlignment != 0)
    return;

  IRRewriter rewriter(load);
  Location loc = load.getLoc();
  Value own;
  for (int64_t number : llvm::seq(lanes)) {
    Value element =
        LoadElementOp::create(rewriter, loc, load.getType(), load.getMemref(),
                              base, offset + number, kBlockAlignment);
    Value isOwn = arith::CmpIOp::create(
        rewriter, loc, arith::CmpIPredicate::eq, lane,
        arith::ConstantIndexOp::create(rewriter, loc, number));
    own = own ? arith::SelectOp::create(rewriter, loc, isOwn, element, own)
              : element;
  }
  rewriter.replaceOp(load, own);
}

/// A lane loads what the others want. That is in bounds only if they do want
/// it, so this enters only the regions that all lanes run alike.
void BlockLoader::visit(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(block)) {
    if (auto loop = dyn_cast<scf::ForOp>(op)) {
      if (!areUniform(
              op.getOperands().take_front(loop.getNumControlOperands())))
        continue;
      strides[loop.getInductionVar()] = 0;
      visit(*loop.getBody());
    } else if (auto branch = dyn_cast<scf::IfOp>(op)) {
      if (areUniform(branch.getCondition()))
        visit(*branch.thenBlock());
    } else if (auto load = dyn_cast<LoadElementOp>(op)) {
      rewrite(load);
    } else {
      track(&op);
    }
  }
}

void BlockLoader::run() {
  for (gpu::KernelDim3 ids : {launch.getBlockIds(), launch.getGridSize()})
    for (Value id : {ids.x, ids.y, ids.z})
      strides[id] = 0;
  visit(launch.getBody().front());
}

void tospirv::formBlockLoads(gpu::LaunchOp launch, int64_t lanes) {
  BlockLoader(launch, lanes).run();
}
