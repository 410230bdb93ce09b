//===- Bitcast.h - vector.bitcast of any shape ------------------*- C++ -*-===//
//
// The Expand pattern of `vector.bitcast`.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_VECTOR_BITCAST_H
#define CONVERTTOSPIRV_VECTOR_BITCAST_H

#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::tospirv {

/// Adds the pattern that expands each `vector.bitcast` that is not one
/// OpBitcast. `targetEnv` must outlive it.
void populateVectorBitcastExpansion(const spirv::TargetEnv &targetEnv,
                                    RewritePatternSet &patterns);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_VECTOR_BITCAST_H
