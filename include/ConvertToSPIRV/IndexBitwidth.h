//===- IndexBitwidth.h - The width of an index ------------------*- C++ -*-===//
//
// `convert-to-spirv` turns `index` into an integer of 32 or 64 bits, as its
// option `index-bitwidth` and the target decide. Most hooks need not know
// which, since `index` stays `index` until the Convert phase. One that lays
// indices out in memory, or takes them apart, asks here.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_INDEXBITWIDTH_H
#define CONVERTTOSPIRV_INDEXBITWIDTH_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Operation.h"

namespace mlir::tospirv {

/// While `convert-to-spirv` converts a root with indices of 64 bits, the op
/// that the pass runs on has this attribute. The pass removes it afterward.
inline constexpr StringLiteral kWideIndexAttrName = "tospirv.64_bit_index";

/// Returns the width, 32 or 64, that an `index` in `op` is converted to. `op`
/// is a root or lies in one, and the caller is a hook or one of its patterns.
///
/// A Convert pattern should ask its `SPIRVTypeConverter` instead, which is also
/// right in a conversion that another pass drives.
inline unsigned getIndexBitwidth(Operation *op) {
  for (; op; op = op->getParentOp())
    if (op->getDiscardableAttr(kWideIndexAttrName))
      return 64;
  return 32;
}

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_INDEXBITWIDTH_H
