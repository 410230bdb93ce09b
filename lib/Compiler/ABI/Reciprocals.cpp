//===- Reciprocals.cpp - Divisions that the host prepares -----------------===//

#include "Compiler/ABI/Reciprocals.h"

#include "Compiler/IR/Builders.h"
#include "ConvertToSPIRV/IndexArithmetic.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::tospirv;

/// Whether `op` is arithmetic on sizes, which cannot fail on the host.
static bool computesSize(Operation *op) {
  using namespace arith;
  if (isa<DivUIOp>(op))
    return op->getResult(0).getType().isIndex() &&
           getConstantIntValue(op->getOperand(1)).value_or(0) > 0;
  return isa<AddIOp, ConstantOp, MaxUIOp, MinUIOp, MulIOp>(op) &&
         op->getResult(0).getType().isIndex();
}

/// Replaces `division`, a quotient or a remainder.
static void multiplyInstead(Operation *division, Value reciprocal) {
  IRRewriter rewriter(division);
  Location loc = division->getLoc();
  IndexArithmetic math(rewriter, loc);
  Value dividend = division->getOperand(0), divisor = division->getOperand(1);
  Value high = arith::MulUIExtendedOp::create(
                   rewriter, loc,
                   arith::IndexCastUIOp::create(rewriter, loc,
                                                reciprocal.getType(), dividend),
                   reciprocal)
                   .getHigh();
  Value quotient =
      arith::IndexCastUIOp::create(rewriter, loc, dividend.getType(), high);
  Value rest = math.sub(dividend, math.mul(quotient, divisor));
  Value isExact = arith::CmpIOp::create(
      rewriter, loc, arith::CmpIPredicate::ult, rest, divisor);
  bool isQuotient = isa<arith::DivUIOp>(division);
  rewriter.replaceOpWithNewOp<arith::SelectOp>(
      division, isExact, isQuotient ? quotient : rest,
      isQuotient ? math.add(quotient, math.constant(1))
                 : math.sub(rest, divisor));
}

OwningOpRef<func::FuncOp> tospirv::takeReciprocals(KernelOp kernel,
                                                   const TargetLimits &limits) {
  gpu::GPUFuncOp entry = kernel.getEntryPoint();
  Location loc = entry.getLoc();
  OwningOpRef<func::FuncOp> host =
      func::FuncOp::create(loc, "reciprocals", entry.getFunctionType());
  auto builder = OpBuilder::atBlockBegin(host->addEntryBlock());
  IRMapping onHost;
  onHost.map(entry.getArguments().take_front(entry.getNumArguments()),
             host->getArguments());

  llvm::MapVector<Value, SmallVector<Operation *>> divisions;
  auto isOnHost = [&](Value value) { return onHost.contains(value); };
  entry.walk([&](Operation *op) {
    if (computesSize(op) && llvm::all_of(op->getOperands(), isOnHost))
      builder.clone(*op, onHost);
    else if (isa<arith::DivUIOp, arith::RemUIOp>(op) &&
             op->getResult(0).getType().isIndex() &&
             isOnHost(op->getOperand(1)) &&
             !getConstantIntValue(op->getOperand(1)))
      divisions[op->getOperand(1)].push_back(op);
  });

  int64_t spareWords = limits.pushConstantBytes / 4;
  for (BlockArgument argument : entry.getArguments())
    if (!isa<MemRefType>(argument.getType()) && !argument.use_empty())
      spareWords -= argument.getType().isInteger(64) ? 2 : 1;
  IndexArithmetic math(builder, loc);
  Type word = builder.getI32Type();
  SmallVector<Value> reciprocals;
  for (auto &[divisor, users] : divisions) {
    if (std::ssize(reciprocals) >= spareWords)
      break;
    reciprocals.push_back(arith::IndexCastUIOp::create(
        builder, loc, word,
        math.div(math.constant(UINT32_MAX),
                 math.max(onHost.lookup(divisor), math.constant(1)))));
    unsigned number = entry.getNumArguments();
    (void)entry.insertArgument(number, word, builder.getDictionaryAttr({}),
                               loc);
    for (Operation *division : users)
      multiplyInstead(division, entry.getArgument(number));
  }
  if (reciprocals.empty())
    return nullptr;
  func::ReturnOp::create(builder, loc, reciprocals);
  host->setType(builder.getFunctionType(host->getArgumentTypes(),
                                        ValueRange(reciprocals).getTypes()));
  eraseDeadOps(*host);
  return host;
}
