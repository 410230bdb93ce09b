//===- Coordinates.cpp - The indices of another dialect's scatter ---------===//

#include "Compiler/Input/Dialects/Coordinates.h"

#include "Compiler/Rewrites/Slices.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::tospirv;

/// Whether `insert` replaces exactly one index of all updates.
static bool insertsColumn(tensor::InsertSliceOp insert) {
  RankedTensorType type = insert.getDestType();
  return type.hasStaticShape() && insert.hasUnitStride() &&
         insert.getOffsets().empty() &&
         insert.getSourceType().getRank() == type.getRank() &&
         insert.getStaticSizes().drop_back() == type.getShape().drop_back() &&
         insert.getStaticSizes().back() == 1;
}

/// Front ends assemble the coordinates from a tensor for each index. Read
/// through those ops, each index would be a choice among all, and so be stored.
/// This returns the tensor that index `column` comes from, and updates `column`
/// to be its place there.
static Value findColumn(Value coordinates, int64_t &column) {
  if (auto insert = coordinates.getDefiningOp<tensor::InsertSliceOp>();
      insert && insertsColumn(insert)) {
    if (insert.getStaticOffsets().back() != column)
      return findColumn(insert.getDest(), column);
    column = 0;
    return insert.getSource();
  }
  auto concat = coordinates.getDefiningOp<tensor::ConcatOp>();
  if (!concat || column >= std::ssize(concat.getInputs()) ||
      std::cmp_not_equal(concat.getDim() + 1, concat.getRank()) ||
      !llvm::all_of(concat.getInputs(), [](Value input) {
        auto type = cast<RankedTensorType>(input.getType());
        return type.hasStaticShape() && type.getShape().back() == 1;
      }))
    return coordinates;
  return concat.getInputs()[std::exchange(column, 0)];
}

Value tospirv::extractCoordinate(OpBuilder &builder, Location loc,
                                 Value coordinates, int64_t column) {
  Value source = findColumn(coordinates, column);
  auto type = cast<RankedTensorType>(source.getType());
  SmallVector<OpFoldResult> offsets(type.getRank(), builder.getIndexAttr(0)),
      strides(type.getRank(), builder.getIndexAttr(1)),
      sizes = tensor::getMixedSizes(builder, loc, source);
  offsets.back() = builder.getIndexAttr(column);
  sizes.back() = builder.getIndexAttr(1);
  return buildSlice(builder, loc, type.clone(type.getShape().drop_back()),
                    source, offsets, sizes, strides);
}
