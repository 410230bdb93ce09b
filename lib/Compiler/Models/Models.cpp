//===- Models.cpp - The op interfaces for upstream's ops ------------------===//

#include "Compiler/Models/Models.h"

#include "Compiler/IR/Dialect.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::tospirv;

void tospirv::registerOpModels(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, ToSPIRVDialect *) {
    context->loadDialect<bufferization::BufferizationDialect, gpu::GPUDialect,
                         linalg::LinalgDialect, memref::MemRefDialect,
                         tensor::TensorDialect>();
    attachArrayModels(*context);
    attachAttentionModels(*context);
    attachElementModels(*context);
    attachGenericModels(*context);
    attachScanModels(*context);
    attachScatterModels(*context);
    attachSortModels(*context);
  });
}
