//===- Movement.cpp - Cut the ops that move elements ----------------------===//
//
// The Shape phase cuts each vector that the target lacks into equal *pieces*,
// which are native vectors or scalars. Ops such as transposes, shuffles and
// slices compute nothing: each element of a result is some element of an
// operand. So each op here only states which, as an `ElementMap`, and one
// pattern assembles the pieces of the results from those of the operands.
//
//   %t = vector.transpose %v, [1, 0] : vector<2x2xf32> to vector<2x2xf32>
//
// has the map [0, 2, 1, 3]. With %v cut into the rows %a and %b, it becomes
//
//   %t0 = vector.from_elements %a[0], %b[0] : vector<2xf32>
//   %t1 = vector.from_elements %a[1], %b[1] : vector<2xf32>
//
// A piece that stays intact is passed on whole, and costs no instruction.
//
//===----------------------------------------------------------------------===//

#include "Patterns.h"

#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tospirv;

/// Says where each element of an op's results comes from. The elements of all
/// operands are numbered consecutively in row-major order, and so are those of
/// the results. A negative entry stands for poison.
using ElementMap = SmallVector<int64_t>;

static ArrayRef<int64_t> getShape(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.getShape() : ArrayRef<int64_t>();
}

static int64_t getSize(Type type) {
  return ShapedType::getNumElements(getShape(type));
}

/// The index of the first element of the slice at the leading `position`.
static int64_t getSliceStart(Type type, ArrayRef<int64_t> position) {
  SmallVector<int64_t> whole(position);
  whole.resize(getShape(type).size());
  return getLinearIndex(getShape(type), whole);
}

/// The indices in `whole` of a box of `shape` that starts at `offsets`. A box
/// of lower rank lies along the last dimensions.
static ElementMap getBox(Type whole, ArrayRef<int64_t> shape,
                         ArrayAttr offsets) {
  int64_t start = getSliceStart(whole, getI64SubArray(offsets));
  ArrayRef<int64_t> minor = getShape(whole).take_back(shape.size());
  ElementMap map;
  forEachPosition(shape, [&](ArrayRef<int64_t> position) {
    map.push_back(start + getLinearIndex(minor, position));
  });
  return map;
}

static ElementMap getRange(int64_t start, int64_t size) {
  return llvm::to_vector(llvm::seq(start, start + size));
}

/// Returns the map of an op that writes its first operand over the elements
/// `box` of its second. The second operand's numbers start after the first's.
static ElementMap getInsertion(Operation *op, ArrayRef<int64_t> box) {
  ElementMap map =
      getRange(std::ssize(box), getSize(op->getResult(0).getType()));
  for (auto [from, to] : llvm::enumerate(box))
    map[to] = static_cast<int64_t>(from);
  return map;
}

/// Returns nothing for an op whose position is dynamic or poison.
static std::optional<ElementMap> getElementMap(Operation *operation) {
  Type from = operation->getOperand(0).getType();
  Type to = operation->getResult(0).getType();
  auto isStatic = [](ArrayRef<int64_t> position) {
    return llvm::all_of(position, [](int64_t index) { return index >= 0; });
  };
  ElementMap map;
  using Result = std::optional<ElementMap>;
  return llvm::TypeSwitch<Operation *, Result>(operation)
      .Case<vector::FromElementsOp, vector::ShapeCastOp>(
          [&](auto) { return getRange(0, getSize(to)); })
      .Case([&](vector::ToElementsOp) { return getRange(0, getSize(from)); })
      .Case([&](vector::ExtractOp op) -> Result {
        if (!isStatic(op.getStaticPosition()))
          return std::nullopt;
        return getRange(getSliceStart(from, op.getStaticPosition()),
                        getSize(to));
      })
      .Case([&](vector::InsertOp op) -> Result {
        if (!isStatic(op.getStaticPosition()))
          return std::nullopt;
        return getInsertion(
            op,
            getRange(getSliceStart(to, op.getStaticPosition()), getSize(from)));
      })
      .Case([&](vector::ExtractStridedSliceOp op) {
        return getBox(from, getShape(to), op.getOffsets());
      })
      .Case([&](vector::InsertStridedSliceOp op) {
        return getInsertion(op, getBox(to, getShape(from), op.getOffsets()));
      })
      .Case([&](vector::BroadcastOp) {
        ArrayRef<int64_t> shape = getShape(from);
        forEachPosition(getShape(to), [&](ArrayRef<int64_t> position) {
          int64_t index = 0;
          for (auto [size, step] :
               llvm::zip(shape, position.take_back(shape.size())))
            index = index * size + step % size;
          map.push_back(index);
        });
        return map;
      })
      .Case([&](vector::TransposeOp op) {
        SmallVector<int64_t> inverse =
            invertPermutationVector(op.getPermutation());
        forEachPosition(getShape(to), [&](ArrayRef<int64_t> position) {
          map.push_back(getLinearIndex(getShape(from),
                                       applyPermutation(position, inverse)));
        });
        return map;
      })
      .Case([&](vector::ShuffleOp op) {
        int64_t size = getSize(to) / std::ssize(op.getMask());
        for (int64_t slice : op.getMask())
          map.append(getRange(slice * size, size));
        return map;
      })
      .Case([&](vector::InterleaveOp) {
        for (int64_t index : llvm::seq(getSize(from)))
          map.append({index, getSize(from) + index});
        return map;
      })
      .Case([&](vector::DeinterleaveOp) {
        for (int64_t parity : {0, 1})
          for (int64_t index : llvm::seq(getSize(to)))
            map.push_back(2 * index + parity);
        return map;
      })
      .Default(std::nullopt);
}

namespace {

/// Gives access by number to the elements of operands that are cut into pieces.
class Pieces {
public:
  Pieces(ElementBuilder &b, ArrayRef<ValueRange> operands)
      : b(b), operands(operands) {
    int64_t end = 0;
    for (ValueRange pieces : operands) {
      end += std::ssize(pieces) * getSize(pieces.front().getType());
      ends.push_back(end);
    }
  }

  /// Builds a piece for each of `types`, from the elements that `map` lists
  /// first. Advances `map` past those.
  SmallVector<Value> assemble(TypeRange types, ArrayRef<int64_t> &map) {
    SmallVector<Value> results;
    for (Type type : types) {
      results.push_back(assemblePiece(type, map.take_front(getSize(type))));
      map = map.drop_front(getSize(type));
    }
    return results;
  }

private:
  /// Returns the piece that holds the element `index`, and its position there.
  std::pair<Value, int64_t> locate(int64_t index) const {
    size_t operand = llvm::upper_bound(ends, index) - ends.begin();
    index -= operand == 0 ? 0 : ends[operand - 1];
    int64_t lanes = getSize(operands[operand].front().getType());
    return {operands[operand][index / lanes], index % lanes};
  }

  Value getElement(Type type, int64_t index) {
    if (index < 0)
      return ub::PoisonOp::create(b, type);
    auto [piece, lane] = locate(index);
    Value &element = elements[index];
    if (!element)
      element = piece.getType() == type
                    ? piece
                    : b.createOrFold<vector::ExtractOp>(piece, lane);
    return element;
  }

  Value assemblePiece(Type type, ArrayRef<int64_t> indices) {
    // Reuse an operand's piece if this is exactly that.
    if (int64_t first = indices.front(); first >= 0) {
      auto [piece, lane] = locate(first);
      if (piece.getType() == type && lane == 0 &&
          llvm::equal(indices, llvm::seq(first, first + std::ssize(indices))))
        return piece;
    }
    SmallVector<Value> scalars;
    for (int64_t index : indices)
      scalars.push_back(getElement(getElementTypeOrSelf(type), index));
    return isa<VectorType>(type)
               ? vector::FromElementsOp::create(b, type, scalars)
               : scalars.front();
  }

  ElementBuilder &b;
  ArrayRef<ValueRange> operands;
  /// For each operand, the number after that of its last element.
  SmallVector<int64_t> ends;
  /// The elements that have been extracted, so that none is extracted twice.
  DenseMap<int64_t, Value> elements;
};

struct ShapeMovement final : ConversionPattern {
  ShapeMovement(const TypeConverter &converter, StringRef name,
                MLIRContext *context)
      : ConversionPattern(converter, name, /*benefit=*/1, context) {}

  LogicalResult
  matchAndRewrite(Operation *op, ArrayRef<ValueRange> operands,
                  ConversionPatternRewriter &rewriter) const override {
    std::optional<ElementMap> map = getElementMap(op);
    if (!map)
      return failure();
    ElementBuilder b(op->getLoc(), rewriter);
    Pieces pieces(b, operands);
    ArrayRef<int64_t> rest = *map;
    SmallVector<SmallVector<Value>> results;
    for (Type type : op->getResultTypes()) {
      SmallVector<Type> types;
      (void)getTypeConverter()->convertType(type, types);
      results.push_back(pieces.assemble(types, rest));
    }
    rewriter.replaceOpWithMultiple(op, std::move(results));
    return success();
  }
};

} // namespace

/// Regroups the elements of `inputs` as pieces of `types`. The conversion
/// driver calls this where a value's pieces are not those that a user expects.
static SmallVector<Value> recut(OpBuilder &builder, TypeRange types,
                                ValueRange inputs, Location loc) {
  ElementBuilder b(loc, builder);
  ElementMap map = getRange(0, std::ssize(types) * getSize(types.front()));
  ArrayRef<int64_t> rest = map;
  return Pieces(b, inputs).assemble(types, rest);
}

void tospirv::populateMovementShapingPatterns(TypeConverter &typeConverter,
                                              RewritePatternSet &patterns) {
  typeConverter.addTargetMaterialization(recut);
  for (StringRef name : {vector::BroadcastOp::getOperationName(),
                         vector::DeinterleaveOp::getOperationName(),
                         vector::ExtractOp::getOperationName(),
                         vector::ExtractStridedSliceOp::getOperationName(),
                         vector::FromElementsOp::getOperationName(),
                         vector::InsertOp::getOperationName(),
                         vector::InsertStridedSliceOp::getOperationName(),
                         vector::InterleaveOp::getOperationName(),
                         vector::ShapeCastOp::getOperationName(),
                         vector::ShuffleOp::getOperationName(),
                         vector::ToElementsOp::getOperationName(),
                         vector::TransposeOp::getOperationName()})
    patterns.add<ShapeMovement>(typeConverter, name, patterns.getContext());
}
