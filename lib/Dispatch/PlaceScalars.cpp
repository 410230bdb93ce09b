//===- PlaceScalars.cpp - Scalars on the host or the device ---------------===//

#include "Dispatch/Passes.h"

#include "Dispatch/HostUtils.h"
#include "mlir/Analysis/TopologicalSortUtils.h"
#include "mlir/Dialect/SCF/Transforms/Patterns.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_PLACESCALARSPASS
#include "Dispatch/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

static bool isArray(Type type) { return isa<TensorType, MemRefType>(type); }

/// Whether `op` computes scalars, and a kernel could do it instead.
static bool isScalarComputation(Operation *op) {
  return op && op->getNumResults() > 0 && op->getNumRegions() == 0 &&
         isMemoryEffectFree(op) && !isa<ShapedDimOpInterface>(op) &&
         llvm::none_of(op->getResultTypes(), isArray);
}

static Value buildBox(OpBuilder &builder, Location loc, Value scalar) {
  auto extract = scalar.getDefiningOp<tensor::ExtractOp>();
  if (extract && extract.getIndices().empty())
    return extract.getTensor();
  return tensor::FromElementsOp::create(
      builder, loc, RankedTensorType::get({}, scalar.getType()), scalar);
}

/// Carries the scalars that the host cannot hold through its control flow as
/// 0-d tensors.
static LogicalResult boxCarriedScalars(func::FuncOp function) {
  TypeConverter converter;
  converter.addConversion([](Type type) -> Type {
    return isStorable(type) && !isHostInteger(type)
               ? RankedTensorType::get({}, type)
               : type;
  });
  converter.addSourceMaterialization(
      [](OpBuilder &builder, Type, ValueRange box, Location loc) -> Value {
        return tensor::ExtractOp::create(builder, loc, box.front());
      });
  converter.addTargetMaterialization(
      [](OpBuilder &builder, Type, ValueRange scalar, Location loc) {
        return buildBox(builder, loc, scalar.front());
      });

  RewritePatternSet patterns(function.getContext());
  ConversionTarget target(*function.getContext());
  scf::populateSCFStructuralTypeConversionsAndLegality(converter, patterns,
                                                       target);
  target.addLegalOp<linalg::GenericOp, gpu::LaunchOp, tensor::PadOp>();
  target.markOpRecursivelyLegal<linalg::GenericOp, gpu::LaunchOp,
                                tensor::PadOp>();
  return applyPartialConversion(function, target, std::move(patterns));
}

/// Makes `integer` known to the host, by reading back the values that depend on
/// data and that it is computed from.
static void readBack(Value integer, DenseSet<Value> &visited) {
  SmallVector<Value> worklist = {integer};
  while (!worklist.empty()) {
    Value value = worklist.pop_back_val();
    Operation *op = value.getDefiningOp();
    if (!isScalarComputation(op) || !visited.insert(value).second)
      continue;
    if (isHostArithmetic(op)) {
      llvm::append_range(worklist, op->getOperands());
      continue;
    }

    OpBuilder builder(op->getBlock(), ++op->getIterator());
    Location loc = op->getLoc();
    IndexArithmetic math(builder, loc);
    Value source, position = math.constant(0);
    if (auto extract = dyn_cast<tensor::ExtractOp>(op)) {
      source = extract.getTensor();
      ShapeResolver shapes;
      position =
          math.linearize(position, extract.getIndices(),
                         math.getRowMajorStrides(shapes.getSizes(source)));
      worklist.push_back(position);
    } else {
      source = buildBox(builder, loc, value);
    }
    value.replaceAllUsesExcept(
        ReadOp::create(builder, loc, value.getType(), source, position),
        source.getDefiningOp());
  }
}

static void readBackWhatTheHostNeeds(func::FuncOp function) {
  DenseSet<Value> visited;
  for (Operation *op : getHostOps(function))
    if (!isScalarComputation(op) && !isa<tensor::FromElementsOp>(op))
      for (OpOperand &operand : op->getOpOperands())
        if (isHostInteger(operand.get().getType()))
          readBack(operand.get(), visited);
}

/// Returns the ops whose results only the device can compute.
static DenseSet<Operation *> findDeviceScalars(func::FuncOp function) {
  DenseSet<Operation *> onDevice;
  for (Operation *op : getHostOps(function))
    if (isScalarComputation(op) &&
        (!isHostArithmetic(op) ||
         llvm::any_of(op->getOperands(), [&](Value operand) {
           return onDevice.contains(operand.getDefiningOp());
         })))
      onDevice.insert(op);
  return onDevice;
}

/// Writes integers that the host has straight into an array.
static Value buildWrite(OpBuilder &builder, tensor::FromElementsOp op) {
  Location loc = op.getLoc();
  IndexArithmetic math(builder, loc);
  RankedTensorType type = op.getType();
  SmallVector<Value> values = op.getElements();
  for (Value &value : values) {
    if (value.getType().isInteger(1))
      value = arith::ExtUIOp::create(builder, loc, builder.getI8Type(), value);
    if (value.getType().isIndex())
      buildIndexCheck(builder, loc, value);
  }
  Value flat =
      WriteOp::create(builder, loc, type.clone(type.getNumElements()), values);
  return ReshapeOp::create(
      builder, loc, type, flat,
      math.get(getAsIndexOpFoldResult(op.getContext(), type.getShape())));
}

/// Has a kernel pick each element by its position.
static Value buildSelection(OpBuilder &builder, tensor::FromElementsOp op) {
  Location loc = op.getLoc();
  RankedTensorType type = op.getType();
  auto element = [&](OpBuilder &body, ValueRange) {
    IndexArithmetic math(body, loc);
    Value position = math.constant(0);
    for (auto [dim, size] : llvm::enumerate(type.getShape()))
      position = math.add(math.mul(position, math.constant(size)),
                          linalg::IndexOp::create(body, loc, dim));
    Value result = op.getElements().front();
    for (int64_t index : llvm::seq<int64_t>(1, type.getNumElements())) {
      Value matches = arith::CmpIOp::create(body, loc, arith::CmpIPredicate::eq,
                                            position, math.constant(index));
      result = arith::SelectOp::create(body, loc, matches,
                                       op.getElements()[index], result);
    }
    return result;
  };
  return buildMap(builder, loc, {}, buildEmpty(builder, loc, type, {}), element)
      .getResult(0);
}

/// Copies into `region` the computation of the device scalars that it captures.
static void sinkScalars(Region &region, const DenseSet<Operation *> &onDevice) {
  SetVector<Value> needed;
  getUsedValuesDefinedAbove(region, region, needed);
  SetVector<Operation *> slice;
  for (size_t next = 0; next < needed.size(); ++next) {
    Operation *op = needed[next].getDefiningOp();
    if (onDevice.contains(op) && slice.insert(op))
      needed.insert_range(op->getOperands());
  }
  auto builder = OpBuilder::atBlockBegin(&region.front());
  IRMapping mapping;
  for (Operation *op : topologicalSort(slice))
    for (auto [old, copy] :
         llvm::zip(op->getResults(), builder.clone(*op, mapping)->getResults()))
      replaceAllUsesInRegionWith(old, copy, region);
}

namespace {
struct PlaceScalarsPass
    : tospirv::impl::PlaceScalarsPassBase<PlaceScalarsPass> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (failed(boxCarriedScalars(function)))
      return signalPassFailure();
    readBackWhatTheHostNeeds(function);

    DenseSet<Operation *> onDevice = findDeviceScalars(function);
    for (Operation *op : getHostOps(function)) {
      auto elements = dyn_cast<tensor::FromElementsOp>(op);
      if (!elements || op->getNumOperands() == 0)
        continue;
      bool isOnHost = llvm::none_of(op->getOperands(), [&](Value element) {
        return onDevice.contains(element.getDefiningOp());
      });
      IRRewriter rewriter(op);
      rewriter.replaceOp(op, isOnHost ? buildWrite(rewriter, elements)
                                      : buildSelection(rewriter, elements));
    }
    for (Operation *op : getHostOps(function))
      if (hasDeviceRegions(op))
        sinkScalars(op->getRegion(0), onDevice);
    eraseDeadOps(function);
  }
};
} // namespace
