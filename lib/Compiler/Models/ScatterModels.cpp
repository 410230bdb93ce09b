//===- ScatterModels.cpp - The op interfaces for scatters -----------------===//
//
// A `tospirv.scatter` has only sizes and their checks. Before fusion it becomes
// `tospirv.update` ops (Kernels/ExpandScatters.cpp), which are kernel roots.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Emit/Skeletons/Update.h"
#include "Compiler/IR/Checks.h"
#include "Compiler/Models/Models.h"
#include "Compiler/Strategy/UpdateStrategies.h"
#include "ConvertToSPIRV/Compiler/Analysis/SizeBuilder.h"

using namespace mlir;
using namespace mlir::tospirv;

namespace {

struct ScatterModel : ArrayOpInterface::ExternalModel<ScatterModel, ScatterOp> {
  SmallVector<Value> buildResultSizes(Operation *op, OpResult,
                                      SizeBuilder &sizes) const {
    return llvm::to_vector(sizes.getSizes(cast<ScatterOp>(op).getDest()));
  }

  void buildSizeChecks(Operation *op, SizeBuilder &sizes) const {
    auto scatter = cast<ScatterOp>(op);
    ArrayRef<Value> updates = sizes.getSizes(scatter.getUpdates()),
                    dest = sizes.getSizes(scatter.getDest()),
                    batch = updates.take_front(scatter.getBatchRank());
    for (auto [indices, dim] :
         llvm::zip_equal(scatter.getIndices(), scatter.getDims())) {
      sizes.requireSameSizes(sizes.getSizes(indices), batch,
                             "the indices and the updates");
      // No index is in the bounds of an empty dimension.
      sizes.require(sizes.either(sizes.compare(arith::CmpIPredicate::ne,
                                               dest[dim], sizes.constant(0)),
                                 sizes.isEmpty(batch)),
                    getOutOfBoundsProblem(dim));
    }
    sizes.requireSameSizes(updates.drop_front(batch.size()),
                           getSlicePart(dest, scatter.getDims()),
                           "an update and a slice of the destination");
  }

  bool mayGrow(Operation *) const { return false; }
};

struct UpdateArrayModel
    : ArrayOpInterface::ExternalModel<UpdateArrayModel, UpdateOp> {
  SmallVector<Value> buildResultSizes(Operation *, OpResult,
                                      SizeBuilder &) const {
    return {};
  }

  /// Each element of a slice reads its key anew, which is worth a launch less
  /// even if the key is computed. Updates are not all read, since some may be
  /// skipped.
  OperandReads getOperandReads(Operation *op, OpOperand &operand) const {
    auto update = cast<UpdateOp>(op);
    if (&operand == &update.getUpdatesMutable() && update.getOrder())
      return {};
    return {.indexing = Builder(op).getMultiDimIdentityMap(
                cast<ShapedType>(operand.get().getType()).getRank())};
  }
};

struct UpdateRootModel
    : KernelRootOpInterface::ExternalModel<UpdateRootModel, UpdateOp> {
  StringRef getKernelName(Operation *) const { return "scatter"; }

  Attribute selectStrategy(Operation *op, const TargetDescription &target,
                           unsigned rank) const {
    SmallVector<FlatAttr> all = getUpdateStrategies(cast<UpdateOp>(op), target);
    return all[std::min<size_t>(rank, all.size() - 1)];
  }

  /// No program has this op, so only a tuning file can give it a strategy.
  LogicalResult
  verifyStrategy(Operation *op, Attribute strategy,
                 const TargetDescription &target,
                 function_ref<InFlightDiagnostic()> emitError) const {
    if (llvm::is_contained(getUpdateStrategies(cast<UpdateOp>(op), target),
                           strategy))
      return success();
    return emitError() << "it is none of those that this scatter offers";
  }

  void emitKernel(Operation *op, Attribute strategy,
                  KernelBuilder &kernel) const {
    emitUpdateKernel(cast<UpdateOp>(op), cast<FlatAttr>(strategy), kernel);
  }
};

} // namespace

void tospirv::attachScatterModels(MLIRContext &context) {
  ScatterOp::attachInterface<ScatterModel>(context);
  UpdateOp::attachInterface<UpdateArrayModel>(context);
  UpdateOp::attachInterface<UpdateRootModel>(context);
}
