//===- Bitcast.cpp - vector.bitcast of any shape --------------------------===//
//
// OpBitcast converts only between vectors that the target has, and not from or
// to booleans. Any other `vector.bitcast` is expanded to shifts that move the
// bits between scalars. The first element is the least significant:
//
//   %r = vector.bitcast %v : vector<2xi8> to vector<1xi16>
//
// becomes, in effect,
//
//   %r[0] = extui(%v[0]) | extui(%v[1]) << 8
//
//===----------------------------------------------------------------------===//

#include "Vector/Bitcast.h"

#include "ConvertToSPIRV/Rewrites.h"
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
