//===- ViewChecks.cpp - What a view assumes of its storage ----------------===//

#include "Compiler/Rewrites/ViewChecks.h"

#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Views.h"

using namespace mlir;
using namespace mlir::tospirv;

using Predicate = arith::CmpIPredicate;

void tospirv::checkSameSizes(SizeBuilder &sizes, ValueRange operands) {
  auto arrays = llvm::filter_to_vector(operands, [](Value operand) {
    return isa<RankedTensorType, MemRefType>(operand.getType());
  });
  for (Value array : arrays)
    sizes.requireSameSizes(sizes.getSizes(array),
                           sizes.getSizes(arrays.front()), "the operands");
}

void tospirv::checkLayout(SizeBuilder &sizes, Value memref, MemRefType type) {
  const Layout &layout = sizes.getResolver().getLayout(memref);
  auto [strides, offset] = type.getStridesAndOffset();
  auto requireStated = [&](int64_t stated, Value actual, Value isMoot) {
    if (ShapedType::isStatic(stated))
      sizes.require(sizes.either(sizes.compare(Predicate::eq, actual,
                                               sizes.constant(stated)),
                                 isMoot),
                    "the layout is not the one that the result's type states");
  };
  // The offset of an empty view does not matter, nor does the stride of a
  // dimension that has at most one element.
  requireStated(offset, layout.offset, sizes.isEmpty(layout.sizes));
  for (auto [stated, actual, size] :
       llvm::zip_equal(strides, layout.strides, layout.sizes))
    requireStated(stated, actual,
                  sizes.compare(Predicate::ule, size, sizes.constant(1)));
}

void tospirv::checkViewInBounds(SizeBuilder &sizes,
                                memref::ReinterpretCastOp view) {
  const Layout &layout = sizes.getResolver().getLayout(view);
  sizes.requireNonNegative(layout.sizes, "a size");
  // Find the lowest and the highest position in the view. Strides may be
  // negative.
  Value zero = sizes.constant(0), lowest = layout.offset, highest = lowest;
  for (auto [size, stride] : llvm::zip_equal(layout.sizes, layout.strides)) {
    Value span = sizes.mul(sizes.sub(size, sizes.constant(1)), stride);
    lowest = sizes.add(lowest, sizes.getBuilder().createOrFold<arith::MinSIOp>(
                                   sizes.getLoc(), span, zero));
    highest =
        sizes.add(highest, sizes.getBuilder().createOrFold<arith::MaxSIOp>(
                               sizes.getLoc(), span, zero));
  }
  sizes.require(
      sizes.either(sizes.isEmpty(layout.sizes),
                   sizes.compare(Predicate::ult, sizes.max(lowest, highest),
                                 sizes.product(sizes.getSizes(layout.base)))),
      "the view reaches outside its memref");
}
