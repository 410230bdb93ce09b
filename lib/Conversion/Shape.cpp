//===- Shape.cpp - Cut vectors to native sizes ----------------------------===//
//
// A vector in a shader has one dimension of two to four elements, or *lanes*.
// The Shape phase cuts any other vector into equal *pieces*, in row-major
// order, by a one-to-many type conversion. A piece has 4, 3 or 2 lanes, the
// most that divide the last dimension, and is a scalar if none does:
//
//   vector<2x6xf32>  =>  4 x vector<3xf32>
//   vector<5xf32>    =>  5 x f32
//
// An OpenCL target with the capability Vector16 also has pieces of 16 and 8.
//
// A vector of an emulated type always becomes scalars, so that the Emulate
// phase need not know about vectors.
//
// This file cuts the elementwise ops and the constants of all dialects. Other
// ops need a pattern from their dialect's hook.
//
//===----------------------------------------------------------------------===//

#include "Conversion/Phases.h"

#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Transforms/DialectConversion.h"

using namespace mlir;
using namespace mlir::tospirv;

static int64_t getLaneCount(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.getNumElements() : 1;
}

/// Returns the types of the pieces of `type` when each has `lanes` elements.
static SmallVector<Type> getPieceTypes(VectorType type, int64_t lanes) {
  Type element = type.getElementType();
  Type piece = lanes == 1 ? element : VectorType::get(lanes, element);
  return SmallVector<Type>(type.getNumElements() / lanes, piece);
}

/// Returns the most lanes that the target has and that divide a row of `type`.
static int64_t getPieceSize(VectorType type,
                            const spirv::TargetEnv &targetEnv) {
  for (int64_t lanes : {16, 8, 4, 3, 2})
    if (type.getRank() > 0 && type.getShape().back() % lanes == 0 &&
        isNativeVector(VectorType::get(lanes, type.getElementType()),
                       targetEnv))
      return lanes;
  return 1;
}

namespace {

/// Maps a vector to the types of its pieces.
class ShapeConverter final : public TypeConverter {
public:
  explicit ShapeConverter(const spirv::TargetEnv &targetEnv) {
    addConversion([](Type type) { return type; });
    addConversion([&targetEnv](VectorType type, SmallVectorImpl<Type> &pieces) {
      pieces.append(getPieceTypes(type, getPieceSize(type, targetEnv)));
      return success();
    });
  }
};

/// Repeats an elementwise op of any dialect for each piece. Its benefit is the
/// least, so that a dialect's own pattern comes first.
///
///   %r = arith.addf %a, %b : vector<8xf32>
///
/// becomes
///
///   %r0 = arith.addf %a0, %b0 : vector<4xf32>
///   %r1 = arith.addf %a1, %b1 : vector<4xf32>
struct ShapeElementwise final : ConversionPattern {
  ShapeElementwise(const TypeConverter &converter, MLIRContext *context)
      : ConversionPattern(converter, MatchAnyOpTypeTag(), /*benefit=*/0,
                          context) {}

  LogicalResult
  matchAndRewrite(Operation *op, ArrayRef<ValueRange> operands,
                  ConversionPatternRewriter &rewriter) const override {
    if (!op->hasTrait<OpTrait::Elementwise>() || op->getNumRegions() != 0 ||
        op->getNumResults() == 0 ||
        !llvm::all_of(op->getResultTypes(), llvm::IsaPred<VectorType>))
      return failure();

    // Operands and results have one shape, but may be cut differently: a
    // comparison of emulated bytes has scalar operands, and vectors of i1 as
    // results. The op is repeated for the finest cut, and the other values are
    // cut again to match.
    int64_t elements = getLaneCount(op->getResult(0).getType());
    int64_t count = 1;
    for (ValueRange pieces : operands)
      count = std::max(count, std::ssize(pieces));
    SmallVector<SmallVector<Type>> resultTypes;
    for (Type type : op->getResultTypes()) {
      (void)getTypeConverter()->convertType(type, resultTypes.emplace_back());
      count = std::max(count, std::ssize(resultTypes.back()));
    }
    int64_t lanes = elements / count;

    auto recut = [&](SmallVector<Value> &pieces, TypeRange types) {
      if (pieces.size() != types.size())
        pieces = getTypeConverter()->materializeTargetConversion(
            rewriter, op->getLoc(), types, pieces);
      return !pieces.empty();
    };
    SmallVector<SmallVector<Value>> inputs(operands.begin(), operands.end());
    for (auto [pieces, type] : llvm::zip_equal(inputs, op->getOperandTypes())) {
      auto vector = dyn_cast<VectorType>(type);
      // A scalar operand, such as the condition of a select, serves all pieces.
      if (!vector)
        pieces.assign(count, pieces.front());
      else if (!recut(pieces, getPieceTypes(vector, lanes)))
        return failure();
    }

    OperationState state(op->getLoc(), op->getName());
    state.addAttributes(op->getAttrs());
    for (Type type : op->getResultTypes())
      state.addTypes(getPieceTypes(cast<VectorType>(type), lanes).front());
    SmallVector<SmallVector<Value>> results(op->getNumResults());
    for (int64_t index = 0; index < count; ++index) {
      state.operands.clear();
      for (ArrayRef<Value> pieces : inputs)
        state.addOperands(pieces[index]);
      Operation *piece = rewriter.create(state);
      for (auto [pieces, value] : llvm::zip_equal(results, piece->getResults()))
        pieces.push_back(value);
    }
    for (auto [pieces, types] : llvm::zip_equal(results, resultTypes))
      if (!recut(pieces, types))
        return failure();
    rewriter.replaceOpWithMultiple(op, std::move(results));
    return success();
  }
};

/// Replaces a constant of any dialect by one for each piece, which that
/// dialect's `materializeConstant` builds.
struct ShapeConstant final : ConversionPattern {
  ShapeConstant(const TypeConverter &converter, MLIRContext *context)
      : ConversionPattern(converter, MatchAnyOpTypeTag(), /*benefit=*/0,
                          context) {}

  LogicalResult
  matchAndRewrite(Operation *op, ArrayRef<ValueRange> /*operands*/,
                  ConversionPatternRewriter &rewriter) const override {
    Attribute value;
    SmallVector<Type> types;
    if (!matchPattern(op, m_Constant(&value)) ||
        failed(getTypeConverter()->convertTypes(op->getResultTypes(), types)))
      return failure();

    // An attribute without a type, such as poison, suits every piece.
    SmallVector<Attribute> elements;
    if (isa<TypedAttr>(value)) {
      auto whole = dyn_cast<ElementsAttr>(value);
      auto values = whole ? whole.tryGetValues<Attribute>() : std::nullopt;
      if (!values)
        return failure();
      elements.assign(values->begin(), values->end());
    }

    SmallVector<Value> pieces;
    for (auto [index, type] : llvm::enumerate(types)) {
      Attribute part = value;
      if (!elements.empty()) {
        size_t lanes = getLaneCount(type);
        auto slice = ArrayRef(elements).slice(index * lanes, lanes);
        part = lanes == 1
                   ? slice.front()
                   : DenseElementsAttr::get(cast<VectorType>(type), slice);
      }
      Operation *piece = op->getDialect()->materializeConstant(
          rewriter, part, type, op->getLoc());
      if (!piece)
        return failure();
      pieces.push_back(piece->getResult(0));
    }
    rewriter.replaceOpWithMultiple(op, {pieces});
    return success();
  }
};

} // namespace

/// Whether `op` is a function, a call or a return. These must be cut together,
/// so `run-signature-conversion` governs them, and `run-vector-unrolling` the
/// rest.
static bool isPartOfSignature(Operation *op) {
  return isa<FunctionOpInterface, CallOpInterface>(op) ||
         (op->hasTrait<OpTrait::IsTerminator>() &&
          op->getNumSuccessors() == 0 &&
          isa<FunctionOpInterface>(op->getParentOp()));
}

static bool hasOnlyLegalTypes(Operation *op, const TypeConverter &converter) {
  if (auto function = dyn_cast<FunctionOpInterface>(op))
    return converter.isLegal(function.getArgumentTypes()) &&
           converter.isLegal(function.getResultTypes());
  return converter.isLegal(op);
}

FailureOr<bool> tospirv::shapeVectors(const ConversionRoot &root,
                                      const Inventory &inventory) {
  if (llvm::none_of(inventory.types.keys(), [&](Type type) {
        return isa<VectorType>(type) && !isNativeVector(type, root.targetEnv);
      }))
    return false;

  MLIRContext *context = root.op->getContext();
  ShapeConverter converter(root.targetEnv);
  RewritePatternSet patterns(context);
  patterns.add<ShapeElementwise, ShapeConstant>(converter, context);
  // Ask all loaded dialects: `vector` supplies the materializations that cut a
  // value in another way, and those are needed even if the IR has none of its
  // ops.
  for (const auto *interface : root.filter(getLoadedInterfaces(context)))
    interface->populateVectorShapingPatterns(converter, patterns);

  // No op is marked illegal. One that cannot be cut stays as it is, and Convert
  // reports it with the cause.
  ConversionTarget target(*context);
  target.markUnknownOpDynamicallyLegal(
      [&](Operation *op) -> std::optional<bool> {
        if (hasOnlyLegalTypes(op, converter) || !getInterface(op) ||
            !root.isConverted(op))
          return true;
        if (isPartOfSignature(op) ? root.options.runSignatureConversion
                                  : root.options.runVectorUnrolling)
          return std::nullopt;
        return true;
      });

  ChangeListener listener;
  ConversionConfig config;
  config.listener = &listener;
  config.buildMaterializations = false;
  config.foldingMode = DialectConversionFoldingMode::Never;
  if (failed(applyPartialConversion(root.getChildren(), target,
                                    std::move(patterns), config)))
    return failure();
  return listener.changed;
}
