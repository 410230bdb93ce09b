//===- TensorToSPIRV.cpp - The tensor extension ---------------------------===//
//
// A kernel may use tensors as tables to look values up in. Reads.cpp replaces
// those reads. That happens in the Prepare phase, because a table becomes a
// global, which a pattern on one op should not add to the module.
//
//===----------------------------------------------------------------------===//

#include "ConvertToSPIRV/Tensor/TensorToSPIRV.h"

#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "Reads.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;

namespace {

struct TensorToSPIRVInterface final : ConvertToSPIRVPatternInterface {
  using ConvertToSPIRVPatternInterface::ConvertToSPIRVPatternInterface;

  void loadDependentDialects(MLIRContext *context) const override {
    context->loadDialect<arith::ArithDialect, memref::MemRefDialect,
                         scf::SCFDialect, ub::UBDialect>();
  }

  LogicalResult
  prepareRoot(Operation *root, const spirv::TargetEnv &targetEnv,
              function_ref<bool(StringRef)> isConverted) const override {
    return tospirv::resolveTensorReads(root);
  }

  std::string explainFailure(Operation *op,
                             const spirv::TargetEnv &targetEnv) const override {
    return "a kernel can only read the elements and sizes of a tensor that it "
           "makes from constants or scalars; bufferize first";
  }
};

} // namespace

void mlir::registerConvertTensorToSPIRVInterface(DialectRegistry &registry) {
  tospirv::attachInterface<tensor::TensorDialect, TensorToSPIRVInterface>(
      registry);
}
