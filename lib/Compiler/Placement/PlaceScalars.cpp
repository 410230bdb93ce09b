//===- PlaceScalars.cpp - Scalars on the host or the device ---------------===//
//
// A program may compute scalars outside any kernel, but the host can do only
// integer arithmetic, and must wait for the device to see an element of an
// array. This pass gives each such computation a place.
//
// The integers that the host needs, for control flow, sizes and assertions, are
// computed there, from elements that it reads back:
//
//   %n = tensor.extract %t[%i]     =>     %n = tospirv.read %t[%i]
//   tensor.empty(%n)                      tensor.empty(%n)
//
// Whatever else the host cannot compute is copied into each kernel that uses
// it, so that nothing waits:
//
//   %x = tensor.extract %t[]              linalg.generic {
//   %y = math.cos %x               =>       %x = tensor.extract %t[]
//   linalg.generic { ... %y }               %y = math.cos %x ... }
//
// Faults (Faults.h) complicate this. A faulty value is an error once it is
// stored or passed to a kernel, but not if a select discards it. So a fault and
// the op that may discard it must end up on the same side.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Placement/Passes.h"

#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Checks.h"
#include "Compiler/IR/Faults.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/Types.h"
#include "Compiler/Placement/GuardRead.h"
#include "ConvertToSPIRV/IndexArithmetic.h"
#include "mlir/Analysis/TopologicalSortUtils.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_PLACESCALARSPASS
#include "Compiler/Placement/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

/// Ops on one scalar cost a kernel next to nothing, but each length of a chain
/// makes another kernel. From this length on, a launch is worth saving those.
static constexpr int64_t kLongChain = 8;

static bool isArray(Type type) { return isa<TensorType, MemRefType>(type); }

/// Whether `op` computes scalars, and a kernel could do it instead.
static bool isScalarComputation(Operation *op) {
  return op && op->getNumResults() > 0 && op->getNumRegions() == 0 &&
         isMemoryEffectFree(op) && !isa<ShapedDimOpInterface>(op) &&
         llvm::none_of(op->getResultTypes(), isArray);
}

/// Whether `op` may be the source of a fault.
static bool mayFault(Operation *op) {
  return isa<CheckedOp>(op) ||
         (isDivision(op) && !matchPattern(op->getOperand(1), m_NonZero()));
}

/// Returns the ops, such as selects, that may discard a faulty value which only
/// the device can compute. To read that value back, a kernel would have to
/// store it, and so fail. These ops therefore run on the device too, and it is
/// their result that is read back.
static DenseSet<Operation *> findDeviceDiscards(func::FuncOp function) {
  DenseSet<Operation *> faulty, faultyOnDevice, discards;
  for (Operation *op : getHostOps(function)) {
    if (!isScalarComputation(op))
      continue;
    if (mayFault(op))
      faulty.insert(op);
    for (OpOperand &use : op->getOpOperands()) {
      Operation *source = use.get().getDefiningOp();
      if (!faulty.contains(source))
        continue;
      faulty.insert(op);
      if (faultyOnDevice.contains(source) || !isHostArithmetic(op))
        faultyOnDevice.insert(op);
      if (faultyOnDevice.contains(source) && mayDiscard(use))
        discards.insert(op);
    }
  }
  return discards;
}

/// Makes `integer` known to the host. This follows its computation back through
/// the arithmetic that the host can do, and reads back each value where that
/// ends, or that one of `deviceDiscards` gives. Adds all it meets to `visited`.
static void readBack(Value integer, const DenseSet<Operation *> &deviceDiscards,
                     DenseSet<Value> &visited) {
  SmallVector<Value> worklist = {integer};
  while (!worklist.empty()) {
    Value value = worklist.pop_back_val();
    Operation *op = value.getDefiningOp();
    if (!isScalarComputation(op) || !visited.insert(value).second)
      continue;
    if (isHostArithmetic(op) && !deviceDiscards.contains(op)) {
      llvm::append_range(worklist, op->getOperands());
      continue;
    }

    OpBuilder builder(op->getBlock(), ++op->getIterator());
    Location loc = op->getLoc();
    IndexArithmetic math(builder, loc);
    auto extract = dyn_cast<tensor::ExtractOp>(op);
    // A value that is in no array yet is put in a *box*, a 0-d tensor, which a
    // kernel will compute.
    if (!extract) {
      Value box = buildBox(builder, loc, value);
      value.replaceAllUsesExcept(
          ReadOp::create(builder, loc, value.getType(), box, math.constant(0)),
          box.getDefiningOp());
      continue;
    }
    ShapeResolver shapes;
    ArrayRef<Value> sizes = shapes.getSizes(extract.getTensor());
    Value position = math.linearize(math.constant(0), extract.getIndices(),
                                    math.getRowMajorStrides(sizes));
    auto read = ReadOp::create(builder, loc, value.getType(),
                               extract.getTensor(), position);
    value.replaceAllUsesWith(read);
    guardRead(read, extract, extract.getTensor(), extract.getIndices());
    llvm::append_range(worklist, extract.getIndices());
    llvm::append_range(worklist, sizes);
  }
}

/// The host can pass only integers to a kernel, but an op with the element or
/// kernel-root interface may have a scalar operand such as a float. This puts
/// each in a 0-d tensor, and extracts it again for the op.
static void boxScalarOperands(func::FuncOp function) {
  for (Operation *op : getHostOps(function)) {
    if (!isa<ElementOpInterface, KernelRootOpInterface>(op))
      continue;
    OpBuilder builder(op);
    for (OpOperand &operand : op->getOpOperands()) {
      Value scalar = operand.get();
      if (isStorable(scalar.getType()) && !isHostInteger(scalar.getType()) &&
          !matchPattern(scalar, m_Constant()))
        operand.set(tensor::ExtractOp::create(
            builder, op->getLoc(), buildBox(builder, op->getLoc(), scalar)));
    }
  }
}

/// A kernel repeats the whole computation of each float that it uses. If each
/// of many kernels uses the next value of one chain, as with a decaying rate,
/// that makes quadratic code. So a value is boxed where such a chain has grown
/// long, and the rest of the chain starts from the box.
static void boxLongChains(func::FuncOp function) {
  // The length of each chain that only computes floats, and so cannot fault.
  DenseMap<Value, int64_t> lengths;
  for (Operation *op : getHostOps(function)) {
    if (!isScalarComputation(op) || op->getNumResults() != 1 ||
        !isa<FloatType>(op->getResultTypes().front()) ||
        !llvm::all_of(op->getOperands(), [&](Value operand) {
          return lengths.contains(operand) || isArray(operand.getType());
        }))
      continue;
    Value value = op->getResult(0);
    int64_t length = 0;
    for (Value operand : op->getOperands())
      length = std::max(length, lengths.lookup(operand) + 1);
    lengths[value] = length;
    auto isInKernel = [](OpOperand &use) {
      return hasDeviceRegions(getHostUser(use));
    };
    if (length < kLongChain || !isStorable(value.getType()) ||
        llvm::none_of(value.getUses(), isInKernel) ||
        llvm::all_of(value.getUses(), isInKernel))
      continue;
    OpBuilder builder(op->getNextNode());
    Value box = buildBox(builder, op->getLoc(), value);
    Value unboxed = tensor::ExtractOp::create(builder, op->getLoc(), box);
    value.replaceAllUsesExcept(unboxed, box.getDefiningOp());
    lengths[unboxed] = 1;
  }
}

/// Makes known to the host the integers that it needs, and returns them.
static DenseSet<Value> readBackWhatTheHostNeeds(func::FuncOp function) {
  DenseSet<Operation *> deviceDiscards = findDeviceDiscards(function);
  DenseSet<Value> visited;
  // A scalar argument arrives in a 0-d tensor, which the host can read without
  // waiting. Knowing it may let the host check the addresses of a launch
  // (HostChecks.h), so it is read even if nothing else needs it.
  if (contains(function, llvm::IsaPred<gpu::LaunchOp>))
    for (Value argument : function.getArguments())
      for (Operation *user : llvm::to_vector(argument.getUsers()))
        if (auto unbox = dyn_cast<tensor::ExtractOp>(user);
            unbox && unbox.getIndices().empty() &&
            isHostInteger(unbox.getType()) && unbox->getParentOp() == function)
          readBack(unbox, deviceDiscards, visited);
  for (Operation *op : getHostOps(function))
    if (!isScalarComputation(op) && !isa<tensor::FromElementsOp>(op))
      for (OpOperand &operand : op->getOpOperands())
        if (isHostInteger(operand.get().getType()))
          readBack(operand.get(), deviceDiscards, visited);
  return visited;
}

/// Returns the scalar ops that contribute to an operand which may be discarded,
/// as by a select.
static DenseSet<Operation *> findDiscardable(func::FuncOp function) {
  DenseSet<Operation *> discardable;
  function.walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    for (OpOperand &use : op->getOpOperands())
      if (Operation *source = use.get().getDefiningOp();
          isScalarComputation(source) &&
          (mayDiscard(use) || discardable.contains(op)))
        discardable.insert(source);
  });
  return discardable;
}

/// Returns the scalar ops that the device computes: those that the host cannot,
/// those with a fault that may be discarded, unless the host needs their
/// result, and all that depend on either.
static DenseSet<Operation *>
findDeviceScalars(func::FuncOp function, const DenseSet<Value> &neededByHost) {
  DenseSet<Operation *> onDevice, discardable = findDiscardable(function);
  for (Operation *op : getHostOps(function))
    if (isScalarComputation(op) &&
        (!isHostArithmetic(op) ||
         (mayFault(op) && discardable.contains(op) &&
          !neededByHost.contains(op->getResult(0))) ||
         llvm::any_of(op->getOperands(), [&](Value operand) {
           return onDevice.contains(operand.getDefiningOp());
         })))
      onDevice.insert(op);
  return onDevice;
}

/// Builds the result of `op` with a `tospirv.write`, for elements that the host
/// has.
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

/// Builds the result of `op` with a generic that selects each element by its
/// position, for elements that the device computes.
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
    boxLongChains(function);
    boxScalarOperands(function);
    DenseSet<Operation *> onDevice =
        findDeviceScalars(function, readBackWhatTheHostNeeds(function));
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
