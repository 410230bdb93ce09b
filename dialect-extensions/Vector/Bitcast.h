//===- Bitcast.h - vector.bitcast of any shape ------------------*- C++ -*-===//
//
// Part of the Vector extension's share of the Expand phase.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_VECTOR_BITCAST_H
#define CONVERTTOSPIRV_VECTOR_BITCAST_H

#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::tospirv {

void populateVectorBitcastExpansion(const spirv::TargetEnv &targetEnv,
                                    RewritePatternSet &patterns);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_VECTOR_BITCAST_H
