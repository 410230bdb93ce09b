//===- ScanModels.cpp - The op interfaces for scans -----------------------===//
//
// `tospirv.scan` and `tospirv.scan_parts` are roots of kernels. These models
// pass the work on to Strategy/ScanStrategies.h and Emit/Skeletons/Scan.h.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Emit/Skeletons/Scan.h"
#include "Compiler/IR/ScanOps.h"
#include "Compiler/Models/Models.h"
#include "Compiler/Strategy/ScanStrategies.h"
#include "ConvertToSPIRV/Compiler/Analysis/SizeBuilder.h"

using namespace mlir;
using namespace mlir::tospirv;

namespace {

template <typename Op>
struct ScanSizes : ArrayOpInterface::ExternalModel<ScanSizes<Op>, Op> {
  SmallVector<Value> buildResultSizes(Operation *op, OpResult,
                                      SizeBuilder &sizes) const {
    Scan scan(op);
    SmallVector<Value> result(sizes.getSizes(scan.inputs.front()));
    if (scan.givesTotals) {
      // The parts before the last are those that end before the last element.
      Value &length = result[scan.dimension];
      Value one = sizes.constant(1);
      length =
          sizes.div(sizes.sub(sizes.max(length, one), one),
                    sizes.mul(scan.granules, sizes.constant(scan.granule)));
    }
    return result;
  }

  void buildSizeChecks(Operation *op, SizeBuilder &sizes) const {
    Scan scan(op);
    SmallVector<Value> first(sizes.getSizes(scan.inputs.front()));
    for (Value input : scan.inputs.drop_front())
      sizes.requireSameSizes(first, sizes.getSizes(input), "the inputs");
    for (Value init : scan.inits) {
      SmallVector<Value> own(sizes.getSizes(init));
      own.insert(own.begin() + scan.dimension, first[scan.dimension]);
      sizes.requireSameSizes(first, own, "the inputs and their initial states");
    }
  }

  bool mayGrow(Operation *) const { return false; }

  OperandReads getOperandReads(Operation *op, OpOperand &operand) const {
    Scan scan(op);
    // The initial state of an empty row is not read.
    if (operand.getOperandNumber() >= scan.inputs.size())
      return {};
    return {.indexing =
                Builder(op).getMultiDimIdentityMap(scan.getType().getRank()),
            .readsAll = !scan.givesTotals};
  }
};

template <typename Op>
struct ScanKernel : KernelRootOpInterface::ExternalModel<ScanKernel<Op>, Op> {
  StringRef getKernelName(Operation *op) const {
    return Scan(op).givesTotals ? "scan_totals" : "scan";
  }

  Attribute selectStrategy(Operation *op, const TargetDescription &target,
                           unsigned rank) const {
    return selectScanStrategy(Scan(op), target, rank);
  }

  LogicalResult
  verifyStrategy(Operation *op, Attribute strategy,
                 const TargetDescription &target,
                 function_ref<InFlightDiagnostic()> emitError) const {
    auto scanning = dyn_cast<ScanningAttr>(strategy);
    if (!scanning)
      return emitError() << "a scan needs a #tospirv.scanning";
    if (std::optional<std::string> problem =
            findStrategyProblem(Scan(op), scanning, target))
      return emitError() << *problem;
    return success();
  }

  void emitKernel(Operation *op, Attribute strategy,
                  KernelBuilder &kernel) const {
    emitScanKernel(Scan(op), cast<ScanningAttr>(strategy), kernel);
  }
};

} // namespace

void tospirv::attachScanModels(MLIRContext &context) {
  ScanOp::attachInterface<ScanSizes<ScanOp>, ScanKernel<ScanOp>>(context);
  ScanPartsOp::attachInterface<ScanSizes<ScanPartsOp>, ScanKernel<ScanPartsOp>>(
      context);
}
