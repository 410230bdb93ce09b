//===- Exchanges.cpp - Expand subgroup and workgroup ops ------------------===//
//
// Expands the ops that exchange values between invocations, as far as SPIR-V or
// Vulkan has no instruction for them.
//
// Subgroup operations on 8-bit, 16-bit and 64-bit integers and on f16 need the
// Vulkan feature shaderSubgroupExtendedTypes, which no SPIR-V capability
// reveals. So values are exchanged as 32-bit words wherever that gives the same
// result:
//
//   %r, %valid = gpu.shuffle xor %x, %offset, %width : i8
//
// becomes
//
//   %word = arith.extui %x : i8 to i32
//   %moved, %valid = gpu.shuffle xor %word, %offset, %width : i32
//   %r = arith.trunci %moved : i32 to i8
//
// A *lane* is an invocation's position in its subgroup.
//
//===----------------------------------------------------------------------===//

#include "ConvertToSPIRV/IndexBitwidth.h"
#include "ConvertToSPIRV/Rewrites.h"
#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "IRUtils/Blocks.h"
#include "Patterns.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/GPU/Utils/GPUUtils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using tospirv::Expr;
using Kind = gpu::AllReduceOperation;
using Predicate = arith::CmpIPredicate;

/// The most lanes that a subgroup can have. A ballot has a bit for each, in
/// four words.
constexpr uint64_t kMaxSubgroupSize = 128;

static Value getInteger(ImplicitLocOpBuilder &b, Type type, int64_t value) {
  return arith::ConstantOp::create(b, b.getIntegerAttr(type, value));
}

namespace {

/// Replaces an op that exchanges its first operand between invocations by
/// copies of that op, which exchange the parts of the operand or a wider value.
class Repeater {
public:
  Repeater(Operation *op, PatternRewriter &rewriter)
      : b(op->getLoc(), rewriter), op(op), rewriter(rewriter) {}

  /// Builds a copy of the op on `value`, and returns its first result.
  Value exchange(Value value) {
    last = b.clone(*op);
    last->setOperand(0, value);
    last->getResult(0).setType(value.getType());
    return last->getResult(0);
  }

  /// Replaces the op's first result by `result`. Any other, such as a shuffle's
  /// validity, comes from the last copy.
  LogicalResult replaceWith(Value result) {
    SmallVector<Value> results = last->getResults();
    results.front() = result;
    rewriter.replaceOp(op, results);
    return success();
  }

  /// Replaces an op on a vector by a copy for each element.
  LogicalResult replaceByElement() {
    Value vector = op->getOperand(0);
    SmallVector<Value> elements =
        vector::ToElementsOp::create(b, vector).getResults();
    for (Value &element : elements)
      element = exchange(element);
    return replaceWith(
        vector::FromElementsOp::create(b, vector.getType(), elements));
  }

  ImplicitLocOpBuilder b;

private:
  Operation *op;
  PatternRewriter &rewriter;
  Operation *last = nullptr;
};

} // namespace

/// Restates a shuffle or a broadcast so that it moves 32-bit words. A narrower
/// value is extended, and a wider one is split. A native f64 needs no extra
/// feature, and stays whole. OpenCL shuffles only scalars.
static LogicalResult exchangeWords(Operation *op, PatternRewriter &rewriter,
                                   const spirv::TargetEnv &targetEnv) {
  Value value = op->getOperand(0);
  Type type = value.getType();
  Type element = getElementTypeOrSelf(type);
  bool isWord =
      (element.isIndex() && tospirv::getIndexBitwidth(op) == 32) ||
      element.isSignlessInteger(32) || element.isF32() ||
      (element.isF64() && tospirv::isNativeScalar(element, targetEnv));
  Repeater repeater(op, rewriter);
  if (auto vector = dyn_cast<VectorType>(type)) {
    int64_t lanes = vector.getNumElements();
    if (isWord && vector.getRank() == 1 && lanes >= 2 && lanes <= 4 &&
        targetEnv.allows(spirv::Capability::Shader))
      return failure();
    return repeater.replaceByElement();
  }
  if (isWord || !type.isSignlessIntOrIndexOrFloat())
    return failure();

  ImplicitLocOpBuilder &b = repeater.b;
  if (type.isIndex())
    return repeater.replaceWith(
        arith::IndexCastOp::create(b, type,
                                   repeater.exchange(arith::IndexCastOp::create(
                                       b, b.getI64Type(), value))));
  unsigned width = type.getIntOrFloatBitWidth();
  Type bitsType = b.getIntegerType(width), word = b.getI32Type();
  Value bits = b.createOrFold<arith::BitcastOp>(bitsType, value);
  Value result;
  if (width < 32) {
    result = repeater.exchange(arith::ExtUIOp::create(b, word, bits));
    result = arith::TruncIOp::create(b, bitsType, result);
  } else {
    result = getInteger(b, bitsType, 0);
    for (unsigned start = 0; start < width; start += 32) {
      Value shift = getInteger(b, bitsType, start);
      Value part = repeater.exchange(arith::TruncIOp::create(
          b, word, b.createOrFold<arith::ShRUIOp>(bits, shift)));
      part = arith::ExtUIOp::create(b, bitsType, part);
      result = b.createOrFold<arith::OrIOp>(
          b.createOrFold<arith::ShLIOp>(part, shift), result);
    }
  }
  return repeater.replaceWith(b.createOrFold<arith::BitcastOp>(type, result));
}

static Value getLane(ImplicitLocOpBuilder &b) {
  return arith::IndexCastOp::create(
      b, b.getI32Type(), gpu::LaneIdOp::create(b, /*upper_bound=*/nullptr));
}

/// Expands `gpu.rotate` to a shuffle from the lane `(lane + offset) % width`.
/// Few devices have the rotate instruction, and a shuffle does as well.
static LogicalResult expandRotate(gpu::RotateOp op, PatternRewriter &rewriter) {
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  Type word = b.getI32Type();
  Value lane = getLane(b), width = getInteger(b, word, op.getWidth());
  Value source = arith::AndIOp::create(
      b, arith::AddIOp::create(b, lane, getInteger(b, word, op.getOffset())),
      getInteger(b, word, op.getWidth() - 1));
  auto shuffle = gpu::ShuffleOp::create(b, op.getValue(), source, width,
                                        gpu::ShuffleMode::IDX);
  rewriter.replaceOp(op,
                     {shuffle.getShuffleResult(),
                      arith::CmpIOp::create(b, Predicate::ult, lane, width)});
  return success();
}

/// Expands a `minimumf` or `maximumf` reduction, which must return NaN if any
/// value is NaN, and order -0 below +0. SPIR-V's float reductions skip NaN and
/// do not order the zeros. So each float is mapped to a *key*, a signed integer
/// that is ordered as the floats must be, and the keys are reduced.
static Value reduceInTotalOrder(ImplicitLocOpBuilder &b,
                                gpu::SubgroupReduceOp op) {
  Value value = op.getValue();
  unsigned width = value.getType().getIntOrFloatBitWidth();
  Type type = b.getIntegerType(width);
  // The bits of negative floats are in reverse order, so all but their sign are
  // complemented. Doing that again turns a key back into its float.
  auto flip = [&](Value bits) -> Value {
    Value sign =
        arith::ShRSIOp::create(b, bits, getInteger(b, type, width - 1));
    return arith::XOrIOp::create(
        b, bits, arith::ShRUIOp::create(b, sign, getInteger(b, type, 1)));
  };
  // A NaN gets the key that wins the reduction. Both the least and the greatest
  // key turn back into a NaN.
  bool isMinimum = op.getOp() == Kind::MINIMUMF;
  Value extreme = getInteger(
      b, type, isMinimum ? llvm::minIntN(width) : llvm::maxIntN(width));
  Value key = arith::SelectOp::create(
      b, arith::CmpFOp::create(b, arith::CmpFPredicate::UNO, value, value),
      extreme, flip(arith::BitcastOp::create(b, type, value)));
  Value reduced = gpu::SubgroupReduceOp::create(
      b, key, isMinimum ? Kind::MINSI : Kind::MAXSI, op.getUniform(),
      op.getClusterSize(), op.getClusterStride());
  return arith::BitcastOp::create(b, value.getType(), flip(reduced));
}

/// Whether `type` has over 32 bits and is emulated. No instruction can reduce
/// it, and unlike a narrow type it cannot be extended to one that can.
static bool isEmulatedWide(Type type, const spirv::TargetEnv &targetEnv) {
  return type.isIntOrFloat() && type.getIntOrFloatBitWidth() > 32 &&
         !tospirv::isNativeScalar(type, targetEnv);
}

static bool canReduceByShuffles(const spirv::TargetEnv &targetEnv) {
  return targetEnv.allows(spirv::Capability::GroupNonUniformShuffle) &&
         targetEnv.allows(spirv::Capability::GroupNonUniformBallot);
}

/// Whether the target has an instruction for `op`, clusters aside. Many OpenCL
/// devices have only those of the capability Groups, which take sums and
/// extrema, and need all invocations of the subgroup to take part.
static bool hasInstruction(gpu::SubgroupReduceOp op,
                           const spirv::TargetEnv &targetEnv) {
  return targetEnv.allows(spirv::Capability::GroupNonUniformArithmetic) ||
         (!targetEnv.allows(spirv::Capability::Shader) &&
          targetEnv.allows(spirv::Capability::Groups) && op.getUniform() &&
          !llvm::is_contained({Kind::MUL, Kind::AND, Kind::OR, Kind::XOR},
                              op.getOp()));
}

StringRef tospirv::explainCluster(gpu::SubgroupReduceOp op,
                                  const spirv::TargetEnv &targetEnv) {
  if (!op.getClusterSize() && !isEmulatedWide(op.getType(), targetEnv))
    return {};
  if (uint64_t(op.getClusterSize().value_or(1)) * op.getClusterStride() >
      kMaxSubgroupSize)
    return "its cluster spans more than the 128 lanes that a subgroup may have";
  if (!canReduceByShuffles(targetEnv))
    return "this reduction needs the capabilities GroupNonUniformShuffle and "
           "GroupNonUniformBallot; add them to the target if the device has "
           "them";
  return {};
}

/// Builds `op` from shuffles. It reduces the active lanes of each cluster, or
/// of the whole subgroup if it has no clusters.
///
/// The usual tree of shuffles would be shorter, but an inactive lane would fail
/// to pass values on. So every lane reads every member of its cluster itself,
/// and skips those that a ballot shows to be inactive. All read them in the
/// same order, and so get the same result.
static Value reduceByShuffles(ImplicitLocOpBuilder &b, gpu::SubgroupReduceOp op,
                              const spirv::TargetEnv &targetEnv) {
  Expr lane(b, b.getLoc(), getLane(b));
  Expr yes = lane.wrap(getInteger(b, b.getI1Type(), 1));
  Value ballot = spirv::GroupNonUniformBallotOp::create(
      b, VectorType::get(4, lane.getType()), spirv::Scope::Subgroup, yes);
  // The state is the lane to read next, the result so far, and whether no
  // active lane has been read yet.
  int64_t stride = op.getClusterStride();
  auto takeMember = [&](ArrayRef<Expr> state) -> SmallVector<Expr> {
    const Expr &member = state[0], &result = state[1], &isEmpty = state[2];
    Expr word = lane.wrap(
        spirv::VectorExtractDynamicOp::create(b, ballot, member >> 5));
    Expr isActive = ((word >> (member & 31)) & 1).ne(0);
    Expr value = lane.wrap(
        gpu::ShuffleOp::create(
            b, op.getValue(), member,
            lane.like(targetEnv.getResourceLimits().getSubgroupSize()),
            gpu::ShuffleMode::IDX)
            .getShuffleResult());
    Expr combined = lane.wrap(vector::makeArithReduction(
        b, b.getLoc(), gpu::convertReductionKind(op.getOp()), result, value));
    return {member + stride,
            isActive.select(isEmpty.select(value, combined), result),
            isActive.select(0, isEmpty)};
  };

  SmallVector<Expr> state = {lane.like(0), lane.wrap(op.getValue()), yes};
  if (std::optional<int64_t> size = op.getClusterSize()) {
    // The size and the stride are powers of two, so clearing these bits gives
    // the first lane of the cluster.
    state[0] = lane & ~((*size - 1) * stride);
    for (int64_t count = 0; count < *size; ++count)
      state = takeMember(state);
    return state[1];
  }
  // The size of the subgroup is known only at run time, so this takes a loop.
  Expr end = lane.wrap(gpu::SubgroupSizeOp::create(b, /*upper_bound=*/nullptr))
                 .to<arith::IndexCastOp>(lane.getType());
  return tospirv::buildWhile(
      state, [&](ArrayRef<Expr> now) { return now[0] < end; }, takeMember)[1];
}

namespace {

/// Restates a subgroup reduction until it is one instruction: on a scalar of at
/// least 32 bits, and of a kind that SPIR-V has.
struct ExpandSubgroupReduce final : OpRewritePattern<gpu::SubgroupReduceOp> {
  ExpandSubgroupReduce(const spirv::TargetEnv &targetEnv)
      : Base(targetEnv.getContext()), targetEnv(targetEnv) {}

  LogicalResult matchAndRewrite(gpu::SubgroupReduceOp op,
                                PatternRewriter &rewriter) const override {
    Repeater repeater(op, rewriter);
    ImplicitLocOpBuilder &b = repeater.b;
    Value value = op.getValue();
    Type type = value.getType();
    Kind kind = op.getOp();
    if (isa<VectorType>(type))
      return repeater.replaceByElement();

    if (type.getIntOrFloatBitWidth() < 32) {
      if (isa<FloatType>(type))
        return repeater.replaceWith(
            arith::TruncFOp::create(b, type,
                                    repeater.exchange(arith::ExtFOp::create(
                                        b, b.getF32Type(), value))));
      if (kind == Kind::MINSI || kind == Kind::MAXSI)
        value = arith::ExtSIOp::create(b, b.getI32Type(), value);
      else
        value = arith::ExtUIOp::create(b, b.getI32Type(), value);
      return repeater.replaceWith(
          arith::TruncIOp::create(b, type, repeater.exchange(value)));
    }

    // The instruction takes only clusters of consecutive lanes.
    bool hasClusterInstruction =
        op.getClusterStride() == 1 &&
        targetEnv.allows(spirv::Capability::GroupNonUniformClustered);
    if (isEmulatedWide(type, targetEnv) ||
        (op.getClusterSize() ? !hasClusterInstruction
                             : !hasInstruction(op, targetEnv) &&
                                   canReduceByShuffles(targetEnv))) {
      if (!tospirv::explainCluster(op, targetEnv).empty())
        return failure();
      rewriter.replaceOp(op, reduceByShuffles(b, op, targetEnv));
      return success();
    }

    if (kind != Kind::MINIMUMF && kind != Kind::MAXIMUMF)
      return failure();
    rewriter.replaceOp(op, reduceInTotalOrder(b, op));
    return success();
  }

  spirv::TargetEnv targetEnv;
};

} // namespace

/// Builds one step of the reduction `op`, from its kind or from its region.
static Value combine(OpBuilder &b, gpu::AllReduceOp op, Value lhs, Value rhs) {
  if (std::optional<Kind> kind = op.getOp())
    return vector::makeArithReduction(
        b, op.getLoc(), gpu::convertReductionKind(*kind), lhs, rhs);
  return tospirv::cloneBlock(b, op.getBody().front(), {lhs, rhs}).front();
}

bool tospirv::isReachedByAll(gpu::AllReduceOp op) {
  return op.getUniform() ||
         (op->getBlock()->isEntryBlock() &&
          op->getParentOp()->hasAttr(spirv::getEntryPointABIAttrName()));
}

/// Expands `gpu.all_reduce` to a tree in workgroup memory, which needs no
/// subgroup operation and works for any subgroup size. For four invocations:
///
///   slots[self] = value;                            barrier
///   if (self < 2) slots[self] += slots[self + 2];   barrier
///   if (self < 1) slots[self] += slots[self + 1];   barrier
///   result = slots[0];                              barrier
static LogicalResult expandAllReduce(gpu::AllReduceOp op,
                                     PatternRewriter &rewriter) {
  DenseI32ArrayAttr sizes = tospirv::findWorkgroupSize(op);
  if (!sizes || !tospirv::isReachedByAll(op) ||
      (!op.getOp() && !op.getBody().hasOneBlock()))
    return failure();

  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  auto getIndex = [&](int64_t n) { return getInteger(b, b.getIndexType(), n); };
  int64_t count = 1;
  Value self = getIndex(0);
  for (auto [dimension, size] : llvm::zip(
           std::array{gpu::Dimension::x, gpu::Dimension::y, gpu::Dimension::z},
           sizes.asArrayRef())) {
    if (size == 1)
      continue;
    Value offset = b.createOrFold<arith::MulIOp>(
        gpu::ThreadIdOp::create(b, dimension), getIndex(count));
    self = b.createOrFold<arith::AddIOp>(offset, self);
    count *= size;
  }

  Value slots = memref::AllocOp::create(
      b, MemRefType::get(
             count, op.getType(), MemRefLayoutAttrInterface(),
             b.getAttr<gpu::AddressSpaceAttr>(gpu::AddressSpace::Workgroup)));
  memref::StoreOp::create(b, op.getValue(), slots, self);
  gpu::BarrierOp::create(b);
  // If the number of active slots is odd, the middle one waits for a later
  // step.
  for (int64_t active = count; active > 1;) {
    int64_t pairs = active / 2;
    active -= pairs;
    auto guard = scf::IfOp::create(
        b, arith::CmpIOp::create(b, Predicate::ult, self, getIndex(pairs)),
        /*withElseRegion=*/false);
    b.setInsertionPointToStart(guard.thenBlock());
    Value partner = arith::AddIOp::create(b, self, getIndex(active));
    Value mine = memref::LoadOp::create(b, slots, self);
    Value theirs = memref::LoadOp::create(b, slots, partner);
    memref::StoreOp::create(b, combine(b, op, mine, theirs), slots, self);
    b.setInsertionPointAfter(guard);
    gpu::BarrierOp::create(b);
  }
  Value result = memref::LoadOp::create(b, slots, getIndex(0));
  // If `op` is in a loop, its next iteration must not overwrite the slot before
  // every invocation has read it.
  gpu::BarrierOp::create(b);
  rewriter.replaceOp(op, result);
  return success();
}

void tospirv::populateExchangeExpansionPatterns(
    const spirv::TargetEnv &targetEnv, RewritePatternSet &patterns) {
  addRewrites<gpu::ShuffleOp, gpu::SubgroupBroadcastOp>(
      patterns, [&targetEnv](Operation *op, PatternRewriter &rewriter) {
        return exchangeWords(op, rewriter, targetEnv);
      });
  patterns.add(expandRotate);
  patterns.add(expandAllReduce);
  patterns.add<ExpandSubgroupReduce>(targetEnv);
}
