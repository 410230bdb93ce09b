//===- AffineToSPIRV.cpp - The affine extension ---------------------------===//
//
// Affine ops have no SPIR-V form of their own. Upstream's patterns expand all
// of them to `arith`, `memref`, `scf` and `vector` ops.
//
//===----------------------------------------------------------------------===//

#include "ConvertToSPIRV/Affine/AffineToSPIRV.h"

#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Transforms/Transforms.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace {

struct AffineToSPIRVInterface final : ConvertToSPIRVPatternInterface {
  using ConvertToSPIRVPatternInterface::ConvertToSPIRVPatternInterface;

  void loadDependentDialects(MLIRContext *context) const override {
    context->loadDialect<arith::ArithDialect, memref::MemRefDialect,
                         scf::SCFDialect, vector::VectorDialect>();
  }

  void populateExpansionPatterns(const spirv::TargetEnv &targetEnv,
                                 RewritePatternSet &patterns) const override {
    populateAffineToStdConversionPatterns(patterns);
    populateAffineToVectorConversionPatterns(patterns);
    affine::populateAffineExpandIndexOpsPatterns(patterns);
  }
};

} // namespace

void mlir::registerConvertAffineToSPIRVInterface(DialectRegistry &registry) {
  tospirv::attachInterface<affine::AffineDialect, AffineToSPIRVInterface>(
      registry);
}
