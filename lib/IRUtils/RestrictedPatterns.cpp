//===- RestrictedPatterns.cpp - Patterns for some ops only ----------------===//

#include "IRUtils/RestrictedPatterns.h"

using namespace mlir;

namespace {
struct RestrictedPattern final : RewritePattern {
  RestrictedPattern(std::unique_ptr<RewritePattern> pattern,
                    std::function<bool(Operation *)> mayApply)
      : RewritePattern(pattern->getRootKind()->getStringRef(),
                       pattern->getBenefit(), pattern->getContext()),
        pattern(std::move(pattern)), mayApply(std::move(mayApply)) {
    setDebugName(this->pattern->getDebugName());
    setHasBoundedRewriteRecursion(this->pattern->hasBoundedRewriteRecursion());
  }

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    return mayApply(op) ? pattern->matchAndRewrite(op, rewriter) : failure();
  }

  std::unique_ptr<RewritePattern> pattern;
  std::function<bool(Operation *)> mayApply;
};
} // namespace

void tospirv::addRestrictedPatterns(
    RewritePatternSet &patterns, RewritePatternSet restricted,
    const std::function<bool(Operation *)> &mayApply) {
  for (std::unique_ptr<RewritePattern> &each : restricted.getNativePatterns())
    patterns.add<RestrictedPattern>(std::move(each), mayApply);
}
