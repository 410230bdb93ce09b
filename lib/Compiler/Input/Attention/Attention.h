//===- Attention.h - Attention, however it was written ----------*- C++ -*-===//
//
// The parts of tospirv-recognize-attention. Match.cpp describes what a program
// computes in the terms of Tracer.h, and Build.cpp makes a `tospirv.attention`
// of that description.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_INPUT_ATTENTION_ATTENTION_H
#define CONVERTTOSPIRV_LIB_COMPILER_INPUT_ATTENTION_ATTENTION_H

#include "Compiler/IR/AttentionOps.h"
#include "Compiler/Input/Attention/Tracer.h"

namespace mlir::tospirv {

struct Attention {
  /// The element of the result that is described.
  Term result;
  /// The axes that the two products sum over: K and D.
  Axes keys, keyColumns;
  /// Those of Q and E, if the program says which they are.
  std::optional<Axes> queries, valueColumns;
  Formula query, key, value;
  /// If the program has a `tospirv.attention`, its region, and a formula for
  /// each mask. Otherwise one formula for the score, which has `product` among
  /// its inputs.
  Block *region = nullptr;
  SmallVector<Formula> scores;
  Term product;
  bool isSafe = false;
};

/// Matches attention whose last product is `op`. If that is a
/// `tospirv.attention`, describes it with what can be seen of its producers.
std::optional<Attention> matchAttention(Tracer &tracer, Operation *op);

/// Builds what replaces the result of `attention`, at the insertion point.
/// Returns null, and builds nothing, if there is no kernel for it.
Value buildAttention(OpBuilder &builder, Tracer &tracer,
                     const Attention &attention);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_INPUT_ATTENTION_ATTENTION_H
