//===- Cleanup.h - What we take of canonicalization -------------*- C++ -*-===//
//
// MLIR's canonicalizer runs every pattern of every loaded dialect, and several
// of those change results (see docs/upstream-faults.md). We run a short list
// instead: upstream's patterns that have been read and tested, and our own in
// place of the others that we need. Most of upstream's are private classes, so
// they are picked out of their sets by name.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_REWRITES_CLEANUP_H
#define CONVERTTOSPIRV_LIB_COMPILER_REWRITES_CLEANUP_H

namespace mlir::tospirv {

/// Adds to `patterns` those that `populate` makes and that have one of `names`,
/// which are class names without namespaces or template arguments. With a
/// `filter`, they match only the ops that pass it.
void takeUpstreamPatterns(RewritePatternSet &patterns,
                          function_ref<void(RewritePatternSet &)> populate,
                          ArrayRef<StringRef> names,
                          bool (*filter)(Operation *) = nullptr);

/// Does the same for the canonicalization patterns of `Ops`.
template <typename... Ops>
void takeCanonicalizations(RewritePatternSet &patterns,
                           ArrayRef<StringRef> names,
                           bool (*filter)(Operation *) = nullptr) {
  auto populate = [](RewritePatternSet &all) {
    (Ops::getCanonicalizationPatterns(all, all.getContext()), ...);
  };
  takeUpstreamPatterns(patterns, populate, names, filter);
}

/// Adds the patterns that move constant sizes into types, and that look through
/// the casts and reshapes between ops.
void populateShapeCleanupPatterns(RewritePatternSet &patterns);

/// Adds the patterns that remove branches, loops and assertions whose outcome
/// is known, and values that control flow carries for nothing.
void populateControlFlowCleanupPatterns(RewritePatternSet &patterns);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_REWRITES_CLEANUP_H
