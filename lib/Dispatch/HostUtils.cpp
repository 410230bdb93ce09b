//===- HostUtils.cpp - Helpers shared by the Dispatch passes --------------===//

#include "Dispatch/HostUtils.h"

#include "Dispatch/Passes.h"

using namespace mlir;
using namespace mlir::tospirv;

bool tospirv::hasDeviceRegions(Operation *op) {
  return isa<linalg::LinalgOp, gpu::LaunchOp, tensor::PadOp,
             tensor::GenerateOp>(op);
}

SmallVector<Operation *> tospirv::getHostOps(Operation *root) {
  SmallVector<Operation *> ops;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op != root)
      ops.push_back(op);
    return hasDeviceRegions(op) ? WalkResult::skip() : WalkResult::advance();
  });
  return ops;
}

bool tospirv::isHostArithmetic(Operation *op) {
  using namespace arith;
  return isa<ConstantOp, AddIOp, SubIOp, MulIOp, DivSIOp, DivUIOp, RemSIOp,
             RemUIOp, CeilDivSIOp, CeilDivUIOp, FloorDivSIOp, AndIOp, OrIOp,
             XOrIOp, ShLIOp, ShRSIOp, ShRUIOp, MinSIOp, MinUIOp, MaxSIOp,
             MaxUIOp, CmpIOp, SelectOp, ExtSIOp, ExtUIOp, TruncIOp, IndexCastOp,
             IndexCastUIOp>(op) &&
         llvm::all_of(op->getOperandTypes(), isHostInteger) &&
         llvm::all_of(op->getResultTypes(), isHostInteger);
}

void tospirv::resolveDims(Operation *root) {
  SmallVector<ShapedDimOpInterface> dims;
  root->walk([&](ShapedDimOpInterface dim) { dims.push_back(dim); });
  // Sizes that the resolver remembers may be among the ops being replaced, so
  // none is replaced before all are resolved.
  ShapeResolver shapes;
  llvm::MapVector<Value, Value> replacements;
  for (ShapedDimOpInterface dim : dims) {
    if (!cast<ShapedType>(dim.getShapedValue().getType()).hasRank())
      continue;
    ArrayRef<Value> sizes = shapes.getSizes(dim.getShapedValue());
    OpBuilder builder(dim);
    IndexArithmetic math(builder, dim.getLoc());
    Value wanted = math.get(dim.getDimension()), size = math.constant(0);
    for (auto [position, candidate] : llvm::enumerate(sizes)) {
      Value matches = builder.createOrFold<arith::CmpIOp>(
          dim.getLoc(), arith::CmpIPredicate::eq, wanted,
          math.constant(static_cast<int64_t>(position)));
      size = builder.createOrFold<arith::SelectOp>(dim.getLoc(), matches,
                                                   candidate, size);
    }
    replacements[dim->getResult(0)] = size;
  }
  // A replacement comes before its op, so going backwards follows chains.
  for (auto [dim, size] : llvm::reverse(replacements))
    dim.replaceAllUsesWith(size);
  eraseDeadOps(root);
}

Value tospirv::buildTensorView(OpBuilder &builder, Location loc, Value memref) {
  return bufferization::ToTensorOp::create(
      builder, loc, memref::getTensorTypeFromMemRefType(memref.getType()),
      memref);
}

Value tospirv::buildMemRefView(OpBuilder &builder, Location loc, Value tensor) {
  auto type = cast<RankedTensorType>(tensor.getType());
  return bufferization::ToBufferOp::create(
      builder, loc, MemRefType::get(type.getShape(), type.getElementType()),
      tensor, /*read_only=*/true);
}

Value tospirv::buildSnapshot(OpBuilder &builder, Location loc, Value memref) {
  return buildTensorView(
      builder, loc,
      buildWritableCopy(builder, loc, buildTensorView(builder, loc, memref)));
}

Value tospirv::buildWritableCopy(OpBuilder &builder, Location loc,
                                 Value tensor) {
  Value copy = buildAlloc(builder, loc, cast<ShapedType>(tensor.getType()),
                          ShapeResolver().getSizes(tensor));
  buildStore(builder, loc, tensor, copy);
  return copy;
}

void tospirv::buildStore(OpBuilder &builder, Location loc, Value tensor,
                         Value memref) {
  bufferization::MaterializeInDestinationOp::create(
      builder, loc, TypeRange(), tensor, memref, /*restrict=*/false,
      /*writable=*/true);
}

bool tospirv::mayAlias(Value lhs, Value rhs) {
  lhs = getBaseMemRef(lhs);
  rhs = getBaseMemRef(rhs);
  auto lhsGlobal = lhs.getDefiningOp<memref::GetGlobalOp>();
  auto rhsGlobal = rhs.getDefiningOp<memref::GetGlobalOp>();
  if (lhsGlobal && rhsGlobal)
    return lhsGlobal.getName() == rhsGlobal.getName();
  // The runtime refuses arguments that overlap.
  auto isOwnStorage = [](Value base) {
    if (Operation *op = base.getDefiningOp())
      return isa<memref::AllocOp, memref::AllocaOp, memref::GetGlobalOp,
                 bufferization::ToBufferOp>(op);
    return isa<func::FuncOp>(base.getParentBlock()->getParentOp());
  };
  return lhs == rhs || !isOwnStorage(lhs) || !isOwnStorage(rhs);
}

/// Whether `op` may write an element through `init` that another iteration
/// reads through `input`.
static bool conflicts(Operation *op, OpOperand &input, OpOperand &init) {
  auto generic = dyn_cast<linalg::GenericOp>(op);
  if (generic && input.get() == init.get() &&
      generic.getNumReductionLoops() == 0 &&
      generic.getMatchingIndexingMap(&input) ==
          generic.getMatchingIndexingMap(&init))
    return false;
  return mayAlias(input.get(), init.get());
}

Operation *tospirv::restateOnTensors(DestinationStyleOpInterface op) {
  OpBuilder builder(op);
  Location loc = op.getLoc();
  SmallVector<Value> operands;
  for (OpOperand &operand : op->getOpOperands()) {
    Value value = operand.get();
    if (!isa<MemRefType>(value.getType())) {
      operands.push_back(value);
      continue;
    }
    // Fusion stores a result as soon as it has it.
    bool isOverwritten =
        op.isDpsInput(&operand) &&
        llvm::any_of(op.getDpsInitsMutable(), [&](OpOperand &init) {
          return conflicts(op, operand, init);
        });
    operands.push_back(isOverwritten ? buildSnapshot(builder, loc, value)
                                     : buildTensorView(builder, loc, value));
  }
  ValueRange inits = ValueRange(operands).take_back(op.getNumDpsInits());
  Operation *restated = clone(builder, op.getOperation(), inits, operands);
  for (auto [result, memref] :
       llvm::zip_equal(restated->getResults(), op.getDpsInits()))
    buildStore(builder, loc, result, memref);
  op.erase();
  return restated;
}
