//===- AttentionModels.cpp - The op interfaces for attention --------------===//

#include "Compiler/Emit/Skeletons/Attention.h"
#include "Compiler/IR/AttentionOps.h"
#include "Compiler/IR/Faults.h"
#include "Compiler/Models/Models.h"
#include "Compiler/Strategy/AttentionStrategies.h"
#include "ConvertToSPIRV/Compiler/Analysis/SizeBuilder.h"

using namespace mlir;
using namespace mlir::tospirv;

namespace {

struct ArrayModel : ArrayOpInterface::ExternalModel<ArrayModel, AttentionOp> {
  SmallVector<Value> buildResultSizes(Operation *op, OpResult,
                                      SizeBuilder &sizes) const {
    auto attention = cast<AttentionOp>(op);
    SmallVector<Value> result(sizes.getSizes(attention.getQuery()).drop_back());
    Value columns = sizes.getSizes(attention.getValue()).back();
    if (std::optional<uint32_t> parts = attention.getParts()) {
      result.push_back(sizes.constant(*parts));
      columns = sizes.add(columns, sizes.constant(AttentionOp::kPartColumns));
    }
    result.push_back(columns);
    return result;
  }

  void buildSizeChecks(Operation *op, SizeBuilder &sizes) const {
    auto attention = cast<AttentionOp>(op);
    unsigned batchRank = attention.getBatchRank();
    ArrayRef<Value> query = sizes.getSizes(attention.getQuery());
    Value numKeys = sizes.getSizes(attention.getKey())[batchRank];
    Value valueSize = sizes.getSizes(attention.getValue()).back();
    auto check = [&](Value tensor, Value lines, Value columns,
                     unsigned numBroadcast, StringRef name) {
      SmallVector<Value> expected(query.drop_back(2));
      expected.append({lines, columns});
      ArrayRef<Value> actual = sizes.getSizes(tensor);
      for (unsigned dim : llvm::seq(numBroadcast))
        if (cast<ShapedType>(tensor.getType()).getDimSize(dim) == 1)
          expected[dim] = actual[dim];
      sizes.requireSameSizes(
          actual, expected, "the sizes of " + name + " and the other operands");
    };
    check(attention.getKey(), numKeys, query.back(), batchRank, "the key");
    check(attention.getValue(), numKeys, valueSize, batchRank, "the value");
    for (Value mask : attention.getMasks())
      check(mask, query[batchRank], numKeys, batchRank + 2, "a mask");
    check(attention.getResult(), query[batchRank], valueSize, 0, "the result");
  }

  OperandReads getOperandReads(Operation *op, OpOperand &operand) const {
    auto attention = cast<AttentionOp>(op);
    if (&operand == &attention.getQueryMutable())
      return {};
    // Each team of the kernel reads all keys and values.
    bool hasManyTeams = !attention.getFewRows();
    OperandRange masks = attention.getMasks();
    if (!llvm::is_contained(attention.getMasksMutable(), operand))
      return {.isRepeated = hasManyTeams};

    Block *body = attention.getBody();
    Value element =
        body->getArgument(AttentionOp::kFirstMask + operand.getOperandNumber() -
                          masks.getBeginOperandIndex());
    bool isBroadcast =
        cast<ShapedType>(operand.get().getType()).getShape().drop_back() !=
        attention.getQuery().getType().getShape().drop_back();
    return {.isRepeated = hasManyTeams && isBroadcast,
            .mayDiscard = !followFault(element).contains(
                body->getTerminator()->getOperand(0))};
  }
};

struct RootModel
    : KernelRootOpInterface::ExternalModel<RootModel, AttentionOp> {
  Attribute selectStrategy(Operation *op, const TargetDescription &target,
                           unsigned rank) const {
    return selectAttentionStrategy(cast<AttentionOp>(op), target, rank);
  }

  LogicalResult
  verifyStrategy(Operation *op, Attribute strategy,
                 const TargetDescription &target,
                 function_ref<InFlightDiagnostic()> emitError) const {
    auto known = dyn_cast<AttentionStrategyAttr>(strategy);
    if (!known)
      return emitError() << "attention needs a #tospirv.attention";
    if (std::optional<std::string> problem =
            findStrategyProblem(cast<AttentionOp>(op), known, target))
      return emitError() << *problem;
    return success();
  }

  void emitKernel(Operation *op, Attribute strategy,
                  KernelBuilder &kernel) const {
    emitAttentionKernel(cast<AttentionOp>(op),
                        cast<AttentionStrategyAttr>(strategy), kernel);
  }
};

} // namespace

void tospirv::attachAttentionModels(MLIRContext &context) {
  AttentionOp::attachInterface<ArrayModel>(context);
  AttentionOp::attachInterface<RootModel>(context);
}
