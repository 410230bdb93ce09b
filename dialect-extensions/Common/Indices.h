//===- Indices.h - Constants of type index ----------------------*- C++ -*-===//
//
// An attribute of type `index` has 64 bits, but an `index` may be converted to
// 32. Like any integer it has no sign of its own, so a constant from -2^31 to
// 2^32 - 1 then stands for its low bits. Any other is *wide*, and is refused
// rather than truncated.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_DIALECT_EXTENSIONS_COMMON_INDICES_H
#define CONVERTTOSPIRV_DIALECT_EXTENSIONS_COMMON_INDICES_H

#include "ConvertToSPIRV/IndexBitwidth.h"
#include "mlir/IR/BuiltinAttributes.h"

namespace mlir::tospirv {

/// Why an op with a wide index cannot be converted.
constexpr llvm::StringLiteral kWideIndexCause =
    "an index has 32 bits, and this value needs more; compute in i64, or set "
    "index-bitwidth=64";

/// Whether `value` is a wide index, or has dense elements of which one is.
inline bool hasWideIndex(Attribute value, unsigned indexBitwidth) {
  auto isWide = [&](const APInt &index) {
    return !index.isIntN(indexBitwidth) && !index.isSignedIntN(indexBitwidth);
  };
  if (auto scalar = dyn_cast<IntegerAttr>(value))
    return scalar.getType().isIndex() && isWide(scalar.getValue());
  auto elements = dyn_cast<DenseIntElementsAttr>(value);
  return elements && elements.getElementType().isIndex() &&
         llvm::any_of(elements, isWide);
}

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_DIALECT_EXTENSIONS_COMMON_INDICES_H
