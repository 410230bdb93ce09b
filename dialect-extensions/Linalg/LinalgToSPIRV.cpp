//===- LinalgToSPIRV.cpp - The linalg extension ---------------------------===//
//
// Tiling and mapping to a GPU leave, inside a kernel, a Linalg op on the tile
// that belongs to one invocation. The extension expands such an op to loops,
// which that invocation runs in order. It distributes nothing: to compile whole
// Linalg programs there is the compiler in lib/Compiler.
//
//===----------------------------------------------------------------------===//

#include "ConvertToSPIRV/Linalg/LinalgToSPIRV.h"

#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "Patterns.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace {

struct LinalgToSPIRVInterface final : ConvertToSPIRVPatternInterface {
  using ConvertToSPIRVPatternInterface::ConvertToSPIRVPatternInterface;

  void loadDependentDialects(MLIRContext *context) const override {
    context->loadDialect<arith::ArithDialect, math::MathDialect,
                         memref::MemRefDialect, scf::SCFDialect>();
  }

  void populateExpansionPatterns(const spirv::TargetEnv &targetEnv,
                                 RewritePatternSet &patterns) const override {
    tospirv::populateStructuredOpExpansion(targetEnv, patterns);
    tospirv::populateSoftmaxExpansion(patterns);
  }

  std::string explainFailure(Operation *op,
                             const spirv::TargetEnv &targetEnv) const override {
    if (llvm::any_of(op->getOperandTypes(), llvm::IsaPred<TensorType>))
      return "a kernel can hold Linalg ops only on memrefs; bufferize first, "
             "or compile the whole program with tospirv-compile";
    if (isa<linalg::SoftmaxOp>(op))
      return "its operands must be ranked memrefs of floats";
    if (auto structured = dyn_cast<linalg::LinalgOp>(op);
        structured && tospirv::hasInvalidDivisor(structured))
      return "an indexing map divides by a number that is not positive";
    return {};
  }
};

} // namespace

void mlir::registerConvertLinalgToSPIRVInterface(DialectRegistry &registry) {
  tospirv::attachInterface<linalg::LinalgDialect, LinalgToSPIRVInterface>(
      registry);
}
