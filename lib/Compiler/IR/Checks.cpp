//===- Checks.cpp - Assertions that name their cause ----------------------===//

#include "Compiler/IR/Checks.h"

#include "ConvertToSPIRV/IndexArithmetic.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::tospirv;

void tospirv::noteWrittenName(Operation *op) {
  op->setLoc(FusedLocWith<FlatSymbolRefAttr>::get(
      op->getContext(), ArrayRef(op->getLoc()),
      FlatSymbolRefAttr::get(op->getName().getIdentifier())));
}

StringRef tospirv::getWrittenName(Operation *op) {
  auto noted = op->getLoc()->findInstanceOf<FusedLocWith<FlatSymbolRefAttr>>();
  return noted ? noted.getMetadata().getValue() : op->getName().getStringRef();
}

std::string tospirv::locateMessage(Location loc, const Twine &message) {
  std::string text;
  // The folder is left out, so that a bundle does not depend on where it was
  // compiled.
  if (auto source = loc->findInstanceOf<FileLineColLoc>())
    llvm::raw_string_ostream(text)
        << llvm::sys::path::filename(source.getFilename()) << ':'
        << source.getLine() << ':' << source.getColumn() << ": ";
  return (text + message).str();
}

std::string tospirv::getOutOfBoundsProblem(size_t dim) {
  return "the index is out of bounds in dimension " + std::to_string(dim);
}

Operation *tospirv::buildCheck(OpBuilder &builder, Location loc,
                               Value condition, const Twine &message) {
  if (matchPattern(condition, m_One()))
    return nullptr;
  return cf::AssertOp::create(builder, loc, condition,
                              locateMessage(loc, message));
}

Operation *tospirv::buildCheck(OpBuilder &builder, Operation *cause,
                               Value condition, const Twine &problem) {
  return buildCheck(builder, cause->getLoc(), condition,
                    getWrittenName(cause) + ": " + problem);
}

void tospirv::buildIndexCheck(OpBuilder &builder, Location loc, Value index) {
  IndexArithmetic math(builder, loc);
  // One unsigned comparison tests both ends of the signed range.
  Value biased = math.sub(index, math.constant(INT32_MIN));
  buildCheck(builder, loc,
             builder.createOrFold<arith::CmpIOp>(loc, arith::CmpIPredicate::ule,
                                                 biased,
                                                 math.constant(UINT32_MAX)),
             "an index does not fit in 32 bits");
}

void tospirv::buildReshapeCheck(OpBuilder &builder, Operation *reshape,
                                ValueRange from, ValueRange to) {
  Location loc = reshape->getLoc();
  IndexArithmetic math(builder, loc);
  Value before = math.product(from), after = math.product(to);
  buildCheck(builder, reshape,
             builder.createOrFold<arith::CmpIOp>(loc, arith::CmpIPredicate::eq,
                                                 before, after),
             "the result has another number of elements than the source");
}
