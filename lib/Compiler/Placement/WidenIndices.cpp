//===- WidenIndices.cpp - Indices that need more than 32 bits -------------===//
//
// In a program `index` has 64 bits, and in a kernel it has 32. The two agree
// wherever all values fit in 32 bits, which ranges show for most addressing.
// This pass restates the rest with integer types:
//
//   %p = arith.muli %i, %c44100 : index       %w = arith.index_cast %i : to i64
//   %j = arith.divsi %p, %c48000 : index  =>  %p = arith.muli %w, %c44100 : i64
//                                             %q = arith.divsi %p, ... : i64
//                                             %j = low 32 bits of %q, as index
//
// An op is *modular* if the low bits of its result follow from the low bits of
// its operands, as for a sum or a product. Where only those bits are wanted, as
// for an address that has been checked, such ops are computed in i32.
//
// Each kernel takes three steps. Ops that accept only an index are prepared, so
// that they need no high bits. Then a width is decided for each value, from
// users to definitions. Last, types are changed and casts added. Afterwards,
// every `index` on the device fits in 32 bits.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Placement/Passes.h"

#include "Compiler/Analysis/Ranges.h"
#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Faults.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/Views.h"
#include "ConvertToSPIRV/IndexArithmetic.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_WIDENINDICESPASS
#include "Compiler/Placement/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;
using Predicate = arith::CmpIPredicate;

static bool isIndexLike(Value value) {
  return !isa<TensorType, MemRefType>(value.getType()) &&
         getElementTypeOrSelf(value).isIndex();
}

static bool isIndexCast(Operation *op) {
  return isa<arith::IndexCastOp, arith::IndexCastUIOp>(op);
}

/// Whether `operand` is a number that its op computes with. Such an op takes
/// integers of any width.
static bool isComputedWith(OpOperand &operand) {
  Operation *op = operand.getOwner();
  return (isa_and_present<arith::ArithDialect, math::MathDialect>(
              op->getDialect()) ||
          isa<CheckedOp, InductionOp, vector::ReductionOp>(op) ||
          isVectorMovement(op)) &&
         !isVectorPosition(operand);
}

/// Whether `operand` is part of an address. GuardFaults has made sure that an
/// address is in bounds when it is used, so its low 32 bits are enough.
static bool isAddress(OpOperand &operand) {
  Operation *op = operand.getOwner();
  if (std::optional<ElementAccess> access = getElementAccess(op))
    return llvm::is_contained(llvm::make_pointer_range(access->indices),
                              &operand);
  return isVectorPosition(operand) || isMemRefView(op) ||
         isa<gpu::SubgroupMmaLoadMatrixOp, gpu::SubgroupMmaStoreMatrixOp,
             memref::PrefetchOp, memref::ViewOp, tensor::ExtractOp>(op);
}

/// Whether `op` is a switch with a case that does not fit in 32 bits. In a
/// kernel, the case 2^32 - 1 would be taken for the index -1.
static bool hasWideCase(Operation *op) {
  auto branch = dyn_cast<scf::IndexSwitchOp>(op);
  return branch && !llvm::all_of(branch.getCases(), llvm::isInt<32>);
}

namespace {
/// Widens the device code of one op of the host. All widths are decided before
/// any type is changed, since the ranges describe the code as it was.
class Widener {
public:
  Widener(Operation *owner, Ranges &ranges)
      : owner(owner), ranges(ranges), builder(owner->getLoc(), owner) {}

  void decide();
  void apply();

private:
  bool fits(Value value) { return fitsInt32(ranges.get(value)); }
  bool fits(OpOperand &use) {
    return fitsInt32(ranges.get(use.get(), use.getOwner()));
  }
  bool isOnDevice(Value value) const {
    return owner->getRegion(0).isAncestor(value.getParentRegion());
  }
  void prepare(Operation *op);
  void checkFit(OpOperand &use);
  bool isModular(Operation *op);
  bool dependsOnWidth(Operation *op);
  void widen(OpOperand &use);
  void decideArithmetic(Operation *op);
  void decideLoopBounds(scf::ForOp loop);
  void decideCarried(RegionBranchOpInterface op);

  Value resize(Value value, unsigned width, bool isSigned = true);
  Value getAs(Value index, unsigned width);
  void retype(Value value, unsigned width);
  void rewrite(Operation *op);

  Operation *owner;
  Ranges &ranges;
  ImplicitLocOpBuilder builder;
  /// The integer width that a value gets, or that a use wants. An index that is
  /// not listed stays an index.
  DenseMap<Value, unsigned> valueWidths;
  DenseMap<OpOperand *, unsigned> useWidths;
  /// The values whose high bits some user needs.
  DenseSet<Value> neededWhole;
  /// The indices that the kernel captures from the host, and that may not fit.
  /// The host casts them to integers, since an index is passed in 32 bits.
  SetVector<Value> oversized;
  /// Maps the index with the low bits of a retyped value back to that value.
  DenseMap<Value, Value> retyped;
  /// What `getAs` has built, by value and width.
  DenseMap<std::pair<Value, unsigned>, Value> casts;
};
} // namespace

//===----------------------------------------------------------------------===//
// Ops that take only an index
//===----------------------------------------------------------------------===//

/// Marks `use` as a fault (Faults.h) unless it fits in 32 bits. This is for ops
/// that can take nothing wider, such as a store: an index in memory has four
/// bytes.
void Widener::checkFit(OpOperand &use) {
  Operation *op = use.getOwner();
  Value value = use.get();
  auto getConstant = [&](int64_t number) {
    return buildInteger(builder, op->getLoc(), value.getType(), number);
  };
  Value test = arith::CmpIOp::create(
      builder, Predicate::ule,
      arith::SubIOp::create(builder, value, getConstant(INT32_MIN)),
      getConstant(UINT32_MAX));
  Operation *cause =
      op->hasTrait<OpTrait::IsTerminator>() ? op->getParentOp() : op;
  use.set(buildChecked(builder, cause, value, test,
                       "an index does not fit in 32 bits"));
}

/// Some ops accept only an index, and cannot be given an i64. If `op` is one,
/// this replaces each operand that may not fit with one that fits and has the
/// same effect or, if there is none, checks it.
void Widener::prepare(Operation *op) {
  builder.setInsertionPoint(op);
  builder.setLoc(op->getLoc());
  IndexArithmetic math(builder, op->getLoc());
  for (OpOperand &use : op->getOpOperands()) {
    Value value = use.get();
    if (!isIndexLike(value) || isComputedWith(use) || isAddress(use) ||
        (fits(use) && !hasWideCase(op)))
      continue;
    if (auto branch = dyn_cast<scf::IndexSwitchOp>(op)) {
      // Compare with the labels in 64 bits, and switch on the position of the
      // one that matches.
      Value number = math.constant(branch.getNumCases());
      for (auto [position, label] : llvm::enumerate(branch.getCases()))
        number = arith::SelectOp::create(
            builder,
            arith::CmpIOp::create(builder, Predicate::eq, value,
                                  math.constant(label)),
            math.constant(position), number);
      branch.setCases(
          llvm::to_vector(llvm::seq<int64_t>(branch.getNumCases())));
      use.set(number);
    } else if (isa<vector::CreateMaskOp>(op)) {
      use.set(math.min(arith::MaxSIOp::create(builder, value, math.constant(0)),
                       math.constant(INT32_MAX)));
    } else if (!isa<scf::ConditionOp, scf::ForOp, scf::WhileOp, scf::YieldOp>(
                   op)) {
      checkFit(use);
    }
  }
}

//===----------------------------------------------------------------------===//
// Deciding
//===----------------------------------------------------------------------===//

/// Whether the low 32 bits of the results follow from those of the operands.
bool Widener::isModular(Operation *op) {
  if (isa<arith::ShLIOp>(op))
    return ranges.get(op->getOperand(1), op).getUnsignedMax().ult(32);
  if (isIndexCast(op))
    return isIndexLike(op->getResult(0)) ||
           getElementTypeOrSelf(op->getResult(0)).getIntOrFloatBitWidth() <= 32;
  return isa<arith::AddIOp, arith::AndIOp, arith::ConstantOp, arith::MulIOp,
             arith::OrIOp, arith::SelectOp, arith::SubIOp, arith::XOrIOp,
             CheckedOp, InductionOp>(op) ||
         isVectorMovement(op);
}

/// Whether `op` gives another result in 32 bits, although all its values fit.
bool Widener::dependsOnWidth(Operation *op) {
  using namespace arith;
  auto getRange = [&](unsigned operand) {
    return ranges.get(op->getOperand(operand), op);
  };
  auto mayBeNegative = [&](unsigned operand) {
    return !getRange(operand).isAllNonNegative();
  };
  if (isModular(op) ||
      isa<CmpIOp, IndexCastOp, MaxSIOp, MaxUIOp, MinSIOp, MinUIOp>(op))
    return false;
  if (isa<IndexCastUIOp>(op))
    return mayBeNegative(0);
  if (isa<CeilDivUIOp, DivUIOp, RemUIOp>(op))
    return mayBeNegative(0) || mayBeNegative(1);
  if (isa<CeilDivSIOp, DivSIOp, FloorDivSIOp, RemSIOp>(op))
    return getRange(0).getSignedMin().sle(INT32_MIN) && mayBeNegative(1);
  if (isa<ShRSIOp, ShRUIOp>(op))
    return getRange(1).getUnsignedMax().uge(32) ||
           (isa<ShRUIOp>(op) && mayBeNegative(0));
  return true;
}

/// Decides that `use` needs all 64 bits.
void Widener::widen(OpOperand &use) {
  useWidths[&use] = 64;
  neededWhole.insert(use.get());
}

/// Decides whether `op` stays on indices, or computes in i32 or i64. The users
/// of its results must have been decided, since they say which bits are needed.
void Widener::decideArithmetic(Operation *op) {
  // The upper bound of a `tospirv.induction` plays no part in its value.
  SmallVector<OpOperand *> uses;
  for (OpOperand &use : op->getOpOperands())
    if (isIndexLike(use.get()) && isComputedWith(use) &&
        !(isa<InductionOp>(op) &&
          &use == &cast<InductionOp>(op).getUpperBoundMutable()))
      uses.push_back(&use);
  auto results = llvm::filter_to_vector(op->getResults(), isIndexLike);
  if (uses.empty() && results.empty())
    return;
  auto useFits = [&](OpOperand *use) { return fits(*use); };
  auto resultFits = [&](Value result) { return fits(result); };
  if (llvm::all_of(uses, useFits) && llvm::all_of(results, resultFits) &&
      !dependsOnWidth(op))
    return;

  bool isWide = !isModular(op) || llvm::any_of(results, [&](Value result) {
    return neededWhole.contains(result) && !fits(result);
  });
  for (Value result : results)
    valueWidths[result] = isWide ? 64 : 32;
  for (OpOperand *use : uses) {
    if (isWide)
      widen(*use);
    else
      useWidths[use] = 32;
  }
}

/// Decides whether the counter of `loop` needs 64 bits.
void Widener::decideLoopBounds(scf::ForOp loop) {
  if (!loop.getInductionVar().getType().isIndex())
    return;
  MutableArrayRef<OpOperand> control = loop->getOpOperands().take_front(3);
  llvm::ConstantRange lower = ranges.get(loop.getLowerBound(), loop),
                      upper = ranges.get(loop.getUpperBound(), loop),
                      step = ranges.get(loop.getStep(), loop);
  if (llvm::all_of(control, [&](OpOperand &use) { return fits(use); })) {
    // The counter ends at most a step beyond the last iteration.
    bool mayOverflow = upper.getSignedMax().getSExtValue() - 1 +
                           step.getSignedMax().getSExtValue() >
                       INT32_MAX;
    if (!mayOverflow && !loop.getUnsignedCmp())
      return;
    // A sum of two numbers below 2^31 still fits if it is compared as unsigned.
    if (lower.isAllNonNegative() && upper.isAllNonNegative())
      return loop.setUnsignedCmp(true);
  }
  valueWidths[loop.getInductionVar()] = 64;
  for (OpOperand &use : control)
    widen(use);
}

/// Decides the widths of the indices that control flow carries. The results of
/// a branch have ranges, and stay indices if they fit. What a loop carries has
/// no range, so it is always widened.
void Widener::decideCarried(RegionBranchOpInterface op) {
  RegionBranchSuccessorMapping flows;
  op.getSuccessorOperandInputMapping(flows);
  bool isBranch = isa<scf::IfOp, scf::IndexSwitchOp>(op);
  for (auto &[use, targets] : flows) {
    if (!isIndexLike(use->get()) || (isBranch && fits(targets.front())))
      continue;
    widen(*use);
    for (Value target : targets)
      valueWidths[target] = 64;
  }
}

void Widener::decide() {
  owner->getRegion(0).walk([&](Operation *op) { prepare(op); });

  // The reverse of post-order puts users before definitions, and an op before
  // those inside it.
  SmallVector<Operation *> ops;
  owner->getRegion(0).walk([&](Operation *op) { ops.push_back(op); });
  for (Operation *op : llvm::reverse(ops)) {
    if (auto loop = dyn_cast<scf::ForOp>(op))
      decideLoopBounds(loop);
    if (isa<scf::ExecuteRegionOp, scf::ForOp, scf::IfOp, scf::IndexSwitchOp,
            scf::WhileOp>(op))
      decideCarried(cast<RegionBranchOpInterface>(op));
    else if (isa<arith::ConstantOp>(op) ||
             llvm::any_of(op->getOpOperands(), isComputedWith))
      decideArithmetic(op);
    for (Value operand : op->getOperands())
      if (isIndexLike(operand) && !isOnDevice(operand) && !fits(operand))
        oversized.insert(operand);
  }
}

//===----------------------------------------------------------------------===//
// Rewriting
//===----------------------------------------------------------------------===//

static Type withElement(Type type, Type element) {
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.clone(element) : element;
}

/// Casts an integer or an index to an integer of `width` bits.
Value Widener::resize(Value value, unsigned width, bool isSigned) {
  Type type = withElement(value.getType(), builder.getIntegerType(width));
  if (isIndexLike(value))
    return builder.createOrFold<arith::IndexCastOp>(type, value);
  unsigned own = getElementTypeOrSelf(value).getIntOrFloatBitWidth();
  if (own >= width)
    return own == width ? value
                        : builder.createOrFold<arith::TruncIOp>(type, value);
  return isSigned ? builder.createOrFold<arith::ExtSIOp>(type, value)
                  : builder.createOrFold<arith::ExtUIOp>(type, value);
}

/// Returns `index` as an integer of `width` bits. If its high bits are needed,
/// it either has been retyped to i64, which is then used, or fits in 32 bits,
/// so that extending its sign gives them.
Value Widener::getAs(Value index, unsigned width) {
  Value source = retyped.lookup_or(index, index);
  Value &cast = casts[{source, width}];
  if (!cast) {
    OpBuilder::InsertionGuard guard(builder);
    if (isOnDevice(source))
      builder.setInsertionPointAfterValue(source);
    else if (oversized.contains(source) && !matchPattern(source, m_Constant()))
      builder.setInsertionPoint(owner);
    else
      builder.setInsertionPointToStart(&owner->getRegion(0).front());
    cast = resize(source, width);
  }
  return cast;
}

/// Makes `value` an integer. Its users get an index with its low bits.
void Widener::retype(Value value, unsigned width) {
  Type type = value.getType();
  SmallVector<OpOperand *> uses =
      llvm::to_vector(llvm::make_pointer_range(value.getUses()));
  value.setType(withElement(type, builder.getIntegerType(width)));
  builder.setInsertionPointAfterValue(value);
  Value low = arith::IndexCastOp::create(builder, type, resize(value, 32));
  for (OpOperand *use : uses)
    use->set(low);
  retyped[low] = value;
}

/// Gives the operands, block arguments and results of `op` their widths.
void Widener::rewrite(Operation *op) {
  builder.setLoc(op->getLoc());
  for (OpOperand &use : op->getOpOperands()) {
    Value value = use.get();
    builder.setInsertionPoint(op);
    if (unsigned width = useWidths.lookup(&use))
      use.set(getAs(value, width));
    else if (oversized.contains(value))
      use.set(arith::IndexCastOp::create(builder, value.getType(),
                                         getAs(value, 32)));
  }
  for (Region &region : op->getRegions())
    for (Value argument : region.getArguments())
      if (unsigned width = valueWidths.lookup(argument))
        retype(argument, width);

  // Most ops accept integers as they do indices, and only their types change.
  // An induction, an index cast and a constant have to be built anew.
  builder.setInsertionPoint(op);
  Value result = op->getNumResults() == 1 ? op->getResult(0) : Value();
  unsigned width = valueWidths.lookup(result);
  Value rebuilt;
  if (auto induction = dyn_cast<InductionOp>(op)) {
    rebuilt = builder.createOrFold<arith::AddIOp>(
        builder.createOrFold<arith::MulIOp>(op->getOperand(0),
                                            op->getOperand(3)),
        op->getOperand(1));
  } else if (isIndexCast(op) &&
             (width || useWidths.contains(&op->getOpOperand(0)))) {
    rebuilt = resize(
        op->getOperand(0),
        width ? width : getElementTypeOrSelf(result).getIntOrFloatBitWidth(),
        isa<arith::IndexCastOp>(op));
  } else if (isa<arith::ConstantOp>(op) && width) {
    rebuilt = resize(builder.clone(*op)->getResult(0), width);
  }
  if (!rebuilt) {
    for (Value each : op->getResults())
      if (unsigned own = valueWidths.lookup(each))
        retype(each, own);
    return;
  }
  Value replacement = rebuilt;
  if (width) {
    replacement = arith::IndexCastOp::create(builder, result.getType(),
                                             resize(rebuilt, 32));
    retyped[replacement] = rebuilt;
  }
  result.replaceAllUsesWith(replacement);
}

void Widener::apply() {
  SmallVector<Operation *> ops;
  owner->getRegion(0).walk<WalkOrder::PreOrder>(
      [&](Operation *op) { ops.push_back(op); });
  for (Operation *op : ops)
    rewrite(op);
}

namespace {
struct WidenIndicesPass
    : tospirv::impl::WidenIndicesPassBase<WidenIndicesPass> {
  void runOnOperation() override {
    ShapeResolver shapes;
    Ranges ranges(shapes);
    for (Operation *op : getHostOps(getOperation())) {
      if (!hasDeviceRegions(op))
        continue;
      Widener widener(op, ranges);
      widener.decide();
      widener.apply();
    }
    eraseDeadOps(getOperation());
  }
};
} // namespace
