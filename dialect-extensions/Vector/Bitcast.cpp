//===- Bitcast.cpp - vector.bitcast of any shape --------------------------===//
//
// OpBitcast serves between native vectors. Any other cast moves bits between
// scalars with shifts, the first lane being the least significant.
//
//===----------------------------------------------------------------------===//

#include "Vector/Bitcast.h"

#include "Common/Rewrites.h"
#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::tospirv;

static LogicalResult expandBitcast(vector::BitCastOp op,
                                   PatternRewriter &rewriter,
                                   const spirv::TargetEnv &targetEnv) {
  VectorType from = op.getSourceVectorType(), to = op.getResultVectorType();
  if (from.getElementType().isIndex() || to.getElementType().isIndex())
    return failure();
  auto isDirect = [&](VectorType type) {
    return isNativeVector(type, targetEnv) &&
           type.getElementTypeBitWidth() != 1;
  };
  if (isDirect(from) && isDirect(to))
    return failure();

  Expr source(rewriter, op.getLoc(), op.getSource());
  unsigned width = to.getElementTypeBitWidth();
  if (source.getWidth() == width)
    rewriter.replaceOp(op,
                       Value(source.to<arith::BitcastOp>(to.getElementType())));
  else
    rewriter.replaceOp(
        op, Value(unpack(pack(source, source.getWidth(), width), to, width)));
  return success();
}

void tospirv::populateVectorBitcastExpansion(const spirv::TargetEnv &targetEnv,
                                             RewritePatternSet &patterns) {
  addRewrites<vector::BitCastOp>(
      patterns, [&targetEnv](Operation *op, PatternRewriter &rewriter) {
        return expandBitcast(cast<vector::BitCastOp>(op), rewriter, targetEnv);
      });
}
