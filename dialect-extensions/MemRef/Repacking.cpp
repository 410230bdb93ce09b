//===- Repacking.cpp - Words that are taken apart and rejoined ------------===//
//
// A wide load of halves or bytes takes its words apart (WideLayout.h), and a
// wide store joins them. A kernel that only copies them does both, and AMD's
// compiler does not see that the two cancel. So this follows the bits:
//
//   %low = arith.trunci %word : i32 to i16
//   %high = arith.trunci (%word >> 16) : i32 to i16
//   %copy = arith.extui %low | arith.extui %high << 16      =>   %word
//
// If each part is replaced by zero under one condition, as in a padded array,
// the word is replaced under that condition instead.
//
//===----------------------------------------------------------------------===//

#include "Repacking.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace mlir::tospirv;

constexpr unsigned kWordBits = 32;
/// Enough for the longest chain of ops from a word to a byte and back.
constexpr int kMaxDepth = 10;

namespace {
/// The value `(word << shift) & mask`, or zero unless `condition` is null or
/// holds. A negative shift is to the right.
struct Part {
  Value word;
  int64_t shift;
  uint32_t mask;
  Value condition;
};
} // namespace

static std::optional<Part> findPart(Value value, int depth);

/// Returns the part that the result of `op` is, if its operands are parts.
static std::optional<Part> followOperands(Operation *op, int depth) {
  if (auto select = dyn_cast<arith::SelectOp>(op)) {
    Value other = select.getFalseValue();
    if (!matchPattern(other, m_Zero()) &&
        !matchPattern(other, m_PosZeroFloat()))
      return std::nullopt;
    std::optional<Part> part = findPart(select.getTrueValue(), depth);
    if (!part || part->condition)
      return std::nullopt;
    part->condition = select.getCondition();
    return part;
  }
  if (!isa<arith::BitcastOp, arith::ExtUIOp, arith::OrIOp, arith::ShLIOp,
           arith::ShRUIOp, arith::TruncIOp>(op))
    return std::nullopt;
  std::optional<Part> part = findPart(op->getOperand(0), depth);
  if (!part || op->getNumOperands() == 1)
    return part;

  if (isa<arith::OrIOp>(op)) {
    std::optional<Part> other = findPart(op->getOperand(1), depth);
    if (!other || other->word != part->word || other->shift != part->shift ||
        other->condition != part->condition)
      return std::nullopt;
    part->mask |= other->mask;
    return part;
  }
  int64_t bits = getConstantIntValue(op->getOperand(1)).value_or(-1);
  if (bits < 0 || bits >= kWordBits)
    return std::nullopt;
  bool isLeft = isa<arith::ShLIOp>(op);
  part->shift += isLeft ? bits : -bits;
  part->mask = isLeft ? part->mask << bits : part->mask >> bits;
  return part;
}

static std::optional<Part> findPart(Value value, int depth) {
  Type type = value.getType();
  if (!type.isIntOrFloat() || type.getIntOrFloatBitWidth() > kWordBits)
    return std::nullopt;
  std::optional<Part> part;
  if (Operation *op = value.getDefiningOp(); op && depth < kMaxDepth)
    part = followOperands(op, depth + 1);
  if (part)
    part->mask &=
        llvm::maskTrailingOnes<uint32_t>(type.getIntOrFloatBitWidth());
  else if (type.isSignlessInteger(kWordBits))
    part = {value, 0, UINT32_MAX, {}};
  return part;
}

void tospirv::foldRepackedWords(Operation *root) {
  root->walk([](arith::OrIOp op) {
    std::optional<Part> part = findPart(op, /*depth=*/0);
    if (!part || part->word == op || part->shift != 0 ||
        part->mask != UINT32_MAX)
      return;
    IRRewriter rewriter(op);
    Value word = part->word;
    if (part->condition)
      word = arith::SelectOp::create(
          rewriter, op.getLoc(), part->condition, word,
          arith::ConstantIntOp::create(rewriter, op.getLoc(), 0, kWordBits));
    rewriter.replaceOp(op, word);
  });
}
