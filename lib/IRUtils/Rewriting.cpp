//===- Rewriting.cpp - Greedy rewriting with trusted folders --------------===//

#include "IRUtils/Rewriting.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

static bool hasStaticShapes(Operation *op) {
  auto isStatic = [](Type type) {
    auto shaped = dyn_cast<ShapedType>(type);
    return !shaped || shaped.hasStaticShape();
  };
  return llvm::all_of(op->getOperandTypes(), isStatic) &&
         llvm::all_of(op->getResultTypes(), isStatic);
}

static bool isNumber(Value value) {
  Attribute constant;
  return matchPattern(value, m_Constant(&constant)) &&
         isa<IntegerAttr, FloatAttr>(constant);
}

/// Whether `op` reads at constant indices that are known to be in bounds. For
/// any other read, the folder could hide an access out of bounds, as when it
/// takes the value of a splat.
static bool isConstantAndInBounds(tensor::ExtractOp op) {
  return llvm::all_of_zip(op.getIndices(), op.getTensor().getType().getShape(),
                          [](Value index, int64_t size) {
                            int64_t at =
                                getConstantIntValue(index).value_or(-1);
                            return at >= 0 && at < size;
                          });
}

/// Whether `op` takes a scalar from a vector that is made of known scalars.
static bool extractsKnownElement(vector::ExtractOp op) {
  if (isa<VectorType>(op.getType()) || op.hasDynamicPosition())
    return false;
  Operation *source = op.getSource().getDefiningOp();
  return isa_and_present<arith::ConstantOp, vector::BroadcastOp,
                         vector::FromElementsOp>(source);
}

/// Whether the folder of `op`, as in MLIR 22.1, is right for that op.
static bool hasTrustedFolder(Operation *op) {
  // An op of these dialects is folded only if it is named below. The folders of
  // `arith` and `math` are trusted but for the exceptions below, and so are
  // those of a dialect from outside MLIR, which its author vouches for.
  static constexpr StringLiteral kUpstreamDialects[] = {
      "affine", "bufferization", "builtin", "cf",   "complex",    "func",
      "gpu",    "index",         "linalg",  "llvm", "ml_program", "memref",
      "scf",    "spirv",         "tensor",  "tosa", "ub",         "vector"};

  return TypeSwitch<Operation *, bool>(op)
      // On several elements, the folder forgets a division by zero as soon as
      // the next element divides well.
      .Case(
          [](arith::FloorDivSIOp op) { return !isa<ShapedType>(op.getType()); })
      // atan2(0, 0) folds to NaN.
      .Case([](math::Atan2Op) { return false; })
      // The other folders of `complex` treat floats as real numbers, as in (a -
      // b) + b = a.
      .Case<complex::ConjOp, complex::CreateOp, complex::ImOp, complex::NegOp,
            complex::ReOp>([](auto) { return true; })
      // These look through a cast, or read what a type or an operand states.
      .Case<bufferization::ToBufferOp, bufferization::ToTensorOp,
            linalg::GenericOp, linalg::IndexOp, memref::CastOp, memref::DimOp,
            memref::LoadOp, memref::MemorySpaceCastOp, memref::RankOp,
            memref::StoreOp, tensor::CastOp, tensor::ConcatOp, tensor::DimOp,
            tensor::ExtractSliceOp, tensor::InsertSliceOp, tensor::RankOp,
            UnrealizedConversionCastOp, vector::FromElementsOp,
            vector::ToElementsOp>([](auto) { return true; })
      // These folders assume that equal types have equal sizes, which holds
      // only if they are static.
      .Case<tensor::CollapseShapeOp, tensor::ExpandShapeOp>(hasStaticShapes)
      .Case(isConstantAndInBounds)
      .Case([](tensor::FromElementsOp op) {
        return llvm::all_of(op.getElements(), isNumber);
      })
      .Case(extractsKnownElement)
      // A transpose of at most one dimension is the identity, and only its
      // folder removes it.
      .Case([](vector::TransposeOp op) { return op.getType().getRank() <= 1; })
      .Default([](Operation *op) {
        StringRef dialect = op->getName().getDialectNamespace();
        // A fold such as x ^ x = 0 makes a constant, which needs a static
        // shape.
        if (dialect == "arith" || dialect == "math")
          return hasStaticShapes(op);
        return !llvm::is_contained(kUpstreamDialects, dialect);
      });
}

namespace {
/// Folding as a pattern, since the driver's own folding is all or nothing.
struct FoldIfTrusted final : RewritePattern {
  /// Above the benefit of any other pattern, so that folding comes first, as it
  /// does in MLIR's driver.
  static constexpr unsigned kBenefit = 1000;

  explicit FoldIfTrusted(MLIRContext *context)
      : RewritePattern(MatchAnyOpTypeTag(), kBenefit, context) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    SmallVector<Value> results;
    if (!hasTrustedFolder(op) || failed(rewriter.tryFold(op, results)))
      return failure();
    if (results.empty())
      rewriter.modifyOpInPlace(op, [] {});
    else
      rewriter.replaceOp(op, results);
    return success();
  }
};
} // namespace

static FrozenRewritePatternSet addFolding(RewritePatternSet patterns) {
  patterns.add<FoldIfTrusted>(patterns.getContext());
  return patterns;
}

void tospirv::rewriteGreedily(Operation *root, RewritePatternSet patterns) {
  GreedyRewriteConfig config;
  config.enableFolding(false).setRegionSimplificationLevel(
      GreedySimplifyRegionLevel::Normal);
  // The driver fails if it has not converged, but the IR is correct even then.
  (void)applyPatternsGreedily(root, addFolding(std::move(patterns)), config);
}

FailureOr<bool> tospirv::rewriteGreedily(ArrayRef<Operation *> ops,
                                         RewritePatternSet patterns,
                                         GreedyRewriteConfig config) {
  bool changed = false;
  if (failed(applyOpPatternsGreedily(ops, addFolding(std::move(patterns)),
                                     config.enableFolding(false), &changed)))
    return failure();
  return changed;
}
