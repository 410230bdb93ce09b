//===- InitialValues.cpp - The contents of globals ------------------------===//

#include "InitialValues.h"

#include "Common/Indices.h"
#include "ConvertToSPIRV/Expr.h"
#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;
using namespace mlir::tospirv;

/// A constant array is one OpConstantComposite. An instruction has at most
/// 65535 words, of which this one needs three for its opcode, type and result.
constexpr int64_t kMaxConstantScalars = 65532;

/// Returns the contents of `resource` as a dense attribute, or null if it has
/// the wrong size.
static DenseElementsAttr readResource(DenseResourceElementsAttr resource) {
  // A resource gives an i1 a byte, where a dense attribute gives it a bit.
  ShapedType type = resource.getType();
  Type element = type.getElementType();
  if (element.isInteger(1))
    type = type.clone(IntegerType::get(type.getContext(), 8));
  bool isSplat = false;
  if (!DenseElementsAttr::isValidRawBuffer(type, resource.getData(), isSplat) ||
      (isSplat && type.getNumElements() != 1))
    return {};
  auto dense = DenseElementsAttr::getFromRawBuffer(type, resource.getData());
  if (!element.isInteger(1))
    return dense;
  return dense.mapValues(element,
                         [](const APInt &byte) { return byte.trunc(1); });
}

static LogicalResult densify(memref::GlobalOp global) {
  auto value = dyn_cast_or_null<ElementsAttr>(global.getInitialValueAttr());
  if (!value)
    return success();
  MemRefType type = global.getType();
  auto [scalar, count] = getScalarsOf(type.getElementType());
  if (type.getNumElements() > kMaxConstantScalars / count)
    return emitConversionError(global)
           << "a constant in a shader has at most "
           << kMaxConstantScalars / count << " elements; pass " << type
           << " as a kernel argument";
  if (!type.canonicalizeStridedLayout().getLayout().isIdentity())
    return emitConversionError(global)
           << "an initial value has no place in a layout; drop the layout, and "
              "apply it with memref.reinterpret_cast";

  auto dense = dyn_cast<DenseElementsAttr>(value);
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(value))
    dense = readResource(resource);
  else if (auto sparse = dyn_cast<SparseElementsAttr>(value))
    dense = DenseElementsAttr::get(
        sparse.getType(), llvm::to_vector(sparse.getValues<Attribute>()));
  if (!dense || !scalar.isIntOrIndexOrFloat())
    return emitConversionError(global)
           << "its initial value cannot be read as " << type
           << "; give it dense elements of that type";
  if (hasWideIndex(dense, getIndexBitwidth(global)))
    return emitConversionError(global) << kWideIndexCause;
  global.setInitialValueAttr(dense);
  return success();
}

LogicalResult tospirv::densifyInitialValues(Operation *root) {
  return failure(root->walk([](memref::GlobalOp global) -> WalkResult {
                       return densify(global);
                     })
                     .wasInterrupted());
}

SmallVector<APInt> tospirv::getScalarBits(Attribute value) {
  SmallVector<APInt> bits;
  auto append = [&](Attribute scalar) {
    auto real = dyn_cast<FloatAttr>(scalar);
    bits.push_back(real ? real.getValue().bitcastToAPInt()
                        : cast<IntegerAttr>(scalar).getValue());
  };
  for (Attribute element :
       cast<DenseElementsAttr>(value).getValues<Attribute>()) {
    if (auto parts = dyn_cast<ArrayAttr>(element))
      llvm::for_each(parts, append);
    else
      append(element);
  }
  return bits;
}

Attribute tospirv::flattenInitialValue(Attribute value, MemRefType flatType) {
  auto dense = cast<DenseElementsAttr>(value);
  Type element = flatType.getElementType();
  if (dense.empty())
    return {};
  if (dense.getElementType() == element)
    return dense.reshape(dense.getType().clone(flatType.getShape()));
  SmallVector<APInt> bits = getScalarBits(dense);
  unsigned width = bits.front().getBitWidth();
  if (!element.isIntOrFloat() || element.getIntOrFloatBitWidth() != width)
    return {};
  Type integer = IntegerType::get(value.getContext(), width);
  return DenseElementsAttr::get(
             RankedTensorType::get(flatType.getShape(), integer), bits)
      .bitcast(element);
}
