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

/// The folder of `tensor.extract` would give a value to a read out of bounds.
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
  // Of these dialects' folders, only those that are named below run. A dialect
  // from outside is its author's to vouch for.
  static constexpr StringLiteral kUpstreamDialects[] = {
      "affine", "bufferization", "builtin", "cf",   "complex",    "func",
      "gpu",    "index",         "linalg",  "llvm", "ml_program", "memref",
      "scf",    "spirv",         "tensor",  "tosa", "ub",         "vector"};

  return TypeSwitch<Operation *, bool>(op)
      // One lane's division by zero is forgotten at the next lane.
      .Case(
          [](arith::FloorDivSIOp op) { return !isa<ShapedType>(op.getType()); })
      // atan2(0, 0) folds to NaN.
      .Case([](math::Atan2Op) { return false; })
      // The others take floats for real numbers, as in (a - b) + b = a.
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
      // Equal types are taken for equal sizes.
      .Case<tensor::CollapseShapeOp, tensor::ExpandShapeOp>(hasStaticShapes)
      .Case(isConstantAndInBounds)
      .Case([](tensor::FromElementsOp op) {
        return llvm::all_of(op.getElements(), isNumber);
      })
      .Case(extractsKnownElement)
      // With one dimension or none it is the identity, which no pattern takes.
      .Case([](vector::TransposeOp op) { return op.getType().getRank() <= 1; })
      .Default([](Operation *op) {
        StringRef dialect = op->getName().getDialectNamespace();
        // x ^ x and its kin make a constant, which needs a static shape.
        if (dialect == "arith" || dialect == "math")
          return hasStaticShapes(op);
        return !llvm::is_contained(kUpstreamDialects, dialect);
      });
}

namespace {
struct FoldIfTrusted final : RewritePattern {
  /// As in MLIR's driver, folding comes before any pattern.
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
  // What has not settled within the driver's limit is still right.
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
