//===- Subgroups.cpp - Convert subgroup ops -------------------------------===//
//
// The Convert patterns of shuffles, broadcasts and subgroup reductions, which
// Exchanges.cpp has restated on types that the instructions take.
//
// They replace upstream's, which convert a shuffle only if its width is the
// target's subgroup size, have no broadcast or bitwise reduction, and turn a
// `uniform` reduction into an instruction that Vulkan forbids.
//
//===----------------------------------------------------------------------===//

#include "Patterns.h"

#include "ConvertToSPIRV/SPIRVExpr.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

using namespace mlir;

constexpr spirv::Scope kSubgroup = spirv::Scope::Subgroup;

template <typename Op>
static Value createShuffle(ImplicitLocOpBuilder &b, Value value, Value lane) {
  return Op::create(b, kSubgroup, value, lane);
}

template <typename Op>
static Value createReduction(ImplicitLocOpBuilder &b, Value value,
                             Value clusterSize) {
  return Op::create(b, value.getType(), kSubgroup,
                    clusterSize ? spirv::GroupOperation::ClusteredReduce
                                : spirv::GroupOperation::Reduce,
                    value, clusterSize);
}

/// Returns the position of the lowest bit of `ballot`, a vector of four words.
/// There is an instruction for that, but PoCL 7.1 cannot link it.
static Value findFirstLane(const tospirv::SPIRVExpr &ballot) {
  // A word's trailing zeros number 32 if it has no bit, and only then do those
  // of the later words count.
  tospirv::SPIRVExpr zeros =
      (ballot.apply<spirv::NotOp>() & (ballot - 1)).apply<spirv::BitCountOp>();
  tospirv::SPIRVExpr lane = zeros[3];
  for (int32_t word : {2, 1, 0}) {
    tospirv::SPIRVExpr own = zeros[word];
    lane = own.eq(32).select(lane + 32, own);
  }
  return lane;
}

namespace {

/// SPIR-V's shuffles have no width, and do not say whether their result is
/// valid. So `valid` is computed apart, if it is used: both this lane and the
/// one that it reads must be below the width.
struct ConvertShuffle final : OpConversionPattern<gpu::ShuffleOp> {
  using Base::Base;

  LogicalResult
  matchAndRewrite(gpu::ShuffleOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    Value value = adaptor.getValue(), offset = adaptor.getOffset();
    Value lane;
    auto getLane = [&] {
      if (!lane)
        lane = spirv::getBuiltinVariableValue(
            op, spirv::BuiltIn::SubgroupLocalInvocationId, b.getI32Type(), b);
      return lane;
    };
    auto getSource = [&]() -> Value {
      switch (op.getMode()) {
      case gpu::ShuffleMode::XOR:
        return spirv::BitwiseXorOp::create(b, getLane(), offset);
      case gpu::ShuffleMode::UP:
        return spirv::ISubOp::create(b, getLane(), offset);
      case gpu::ShuffleMode::DOWN:
        return spirv::IAddOp::create(b, getLane(), offset);
      case gpu::ShuffleMode::IDX:
        return offset;
      }
      llvm_unreachable("unknown shuffle mode");
    };

    bool hasRelative = getTypeConverter<SPIRVTypeConverter>()->allows(
        spirv::Capability::GroupNonUniformShuffleRelative);
    Value result;
    if (op.getMode() == gpu::ShuffleMode::XOR)
      result =
          createShuffle<spirv::GroupNonUniformShuffleXorOp>(b, value, offset);
    else if (op.getMode() == gpu::ShuffleMode::UP && hasRelative)
      result =
          createShuffle<spirv::GroupNonUniformShuffleUpOp>(b, value, offset);
    else if (op.getMode() == gpu::ShuffleMode::DOWN && hasRelative)
      result =
          createShuffle<spirv::GroupNonUniformShuffleDownOp>(b, value, offset);
    else
      result =
          createShuffle<spirv::GroupNonUniformShuffleOp>(b, value, getSource());

    Value valid;
    if (!op.getValid().use_empty()) {
      Value hasSource =
          spirv::ULessThanOp::create(b, getSource(), adaptor.getWidth());
      Value takesPart =
          spirv::ULessThanOp::create(b, getLane(), adaptor.getWidth());
      valid = spirv::LogicalAndOp::create(b, hasSource, takesPart);
    }
    rewriter.replaceOp(op, {result, valid});
    return success();
  }
};

/// Converts a broadcast to a shuffle in which all lanes read the same one. The
/// broadcast instructions do not serve: MLIR has no op for
/// OpGroupNonUniformBroadcastFirst, and before SPIR-V 1.5
/// OpGroupNonUniformBroadcast takes only a constant lane.
struct ConvertBroadcast final : OpConversionPattern<gpu::SubgroupBroadcastOp> {
  using Base::Base;

  LogicalResult
  matchAndRewrite(gpu::SubgroupBroadcastOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    Value lane = adaptor.getLane();
    if (!lane) {
      // With no lane given, the source is the first active one.
      Type word = b.getI32Type();
      Value active = spirv::GroupNonUniformBallotOp::create(
          b, VectorType::get(4, word), kSubgroup,
          spirv::ConstantOp::getOne(b.getI1Type(), op.getLoc(), b));
      if (getTypeConverter<SPIRVTypeConverter>()->allows(
              spirv::Capability::Shader))
        lane = spirv::GroupNonUniformBallotFindLSBOp::create(b, word, kSubgroup,
                                                             active);
      else
        lane = findFirstLane({b, op.getLoc(), active});
    }
    rewriter.replaceOp(op, createShuffle<spirv::GroupNonUniformShuffleOp>(
                               b, adaptor.getSrc(), lane));
    return success();
  }
};

struct ConvertReduce final : OpConversionPattern<gpu::SubgroupReduceOp> {
  using Base::Base;

  using Creator = Value (*)(ImplicitLocOpBuilder &, Value, Value);

  static Creator getCreator(gpu::AllReduceOperation kind, bool isFloat) {
    using enum gpu::AllReduceOperation;
    switch (kind) {
    case ADD:
      return isFloat ? createReduction<spirv::GroupNonUniformFAddOp>
                     : createReduction<spirv::GroupNonUniformIAddOp>;
    case MUL:
      return isFloat ? createReduction<spirv::GroupNonUniformFMulOp>
                     : createReduction<spirv::GroupNonUniformIMulOp>;
    case MINUI:
      return createReduction<spirv::GroupNonUniformUMinOp>;
    case MINSI:
      return createReduction<spirv::GroupNonUniformSMinOp>;
    case MINNUMF:
      return createReduction<spirv::GroupNonUniformFMinOp>;
    case MAXUI:
      return createReduction<spirv::GroupNonUniformUMaxOp>;
    case MAXSI:
      return createReduction<spirv::GroupNonUniformSMaxOp>;
    case MAXNUMF:
      return createReduction<spirv::GroupNonUniformFMaxOp>;
    case AND:
      return createReduction<spirv::GroupNonUniformBitwiseAndOp>;
    case OR:
      return createReduction<spirv::GroupNonUniformBitwiseOrOp>;
    case XOR:
      return createReduction<spirv::GroupNonUniformBitwiseXorOp>;
    // No instruction has their meaning, so they have been expanded.
    case MINIMUMF:
    case MAXIMUMF:
      return nullptr;
    }
    llvm_unreachable("unknown reduction");
  }

  LogicalResult
  matchAndRewrite(gpu::SubgroupReduceOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    Type type = op.getType();
    Creator create = getCreator(op.getOp(), isa<FloatType>(type));
    if (!create || !type.isIntOrFloat() || type.isInteger(1) ||
        type != adaptor.getValue().getType() || op.getClusterStride() != 1)
      return failure();
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    Value clusterSize;
    if (op.getClusterSize())
      clusterSize =
          spirv::ConstantOp::create(b, b.getI32Type(), op.getClusterSizeAttr());
    rewriter.replaceOp(op, create(b, adaptor.getValue(), clusterSize));
    return success();
  }
};

} // namespace

void tospirv::populateSubgroupConversionPatterns(
    const SPIRVTypeConverter &typeConverter, RewritePatternSet &patterns) {
  patterns.add<ConvertShuffle, ConvertBroadcast, ConvertReduce>(
      typeConverter, patterns.getContext(), /*benefit=*/2);
}
