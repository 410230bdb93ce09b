//===- BufferizationToSPIRV.cpp - The bufferization extension -------------===//
//
// Upstream's buffer deallocation leaves `bufferization.dealloc` and
// `bufferization.clone` in a kernel. Its lowering of the first compares
// addresses, which a shader lacks. But a shader has no heap either, so nothing
// needs to be freed.
//
//===----------------------------------------------------------------------===//

#include "ConvertToSPIRV/Bufferization/BufferizationToSPIRV.h"

#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "IRUtils/Branches.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using bufferization::CloneOp;
using bufferization::DeallocOp;

/// The op would allow its result to be its input. It is a copy all the same, as
/// in upstream's lowering, on which programs that write either have come to
/// rely.
static LogicalResult expandClone(CloneOp op, PatternRewriter &rewriter) {
  auto type = dyn_cast<MemRefType>(op.getType());
  if (!type)
    return failure();
  MemRefType dense = MemRefType::Builder(type).setLayout({});
  if (!memref::CastOp::areCastCompatible(Type(dense), Type(type)) ||
      failed(verifyCompatibleShape(op.getInput().getType(), type)) ||
      getElementTypeOrSelf(op.getInput()) != type.getElementType())
    return failure();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  SmallVector<Value> sizes;
  for (int64_t dim : llvm::seq(type.getRank()))
    if (type.isDynamicDim(dim))
      sizes.push_back(b.createOrFold<memref::DimOp>(op.getInput(), dim));
  Value copy = memref::AllocOp::create(b, dense, sizes);
  memref::CopyOp::create(b, op.getInput(), copy);
  rewriter.replaceOp(op, b.createOrFold<memref::CastOp>(type, copy));
  return success();
}

/// The results of `op` say who has to free each retained memref. Returns
/// whether they decide nothing else, which is so if they reach only further
/// such ops.
static bool decidesOnlyFreeing(DeallocOp op) {
  SetVector<Value> flags(llvm::from_range, op.getResults());
  for (size_t next = 0; next != flags.size(); ++next) {
    for (OpOperand &use : flags[next].getUses()) {
      Operation *user = use.getOwner();
      SmallVector<Value> receivers = tospirv::getReceivers(use);
      if (isa<arith::AndIOp, arith::OrIOp, arith::XOrIOp>(user))
        receivers.push_back(user->getResult(0));
      if (receivers.empty() && !isa<DeallocOp>(user))
        return false;
      flags.insert_range(receivers);
    }
  }
  return llvm::all_of(flags,
                      [](Value flag) { return flag.getType().isInteger(1); });
}

static LogicalResult expandDealloc(DeallocOp op, PatternRewriter &rewriter) {
  if (!decidesOnlyFreeing(op))
    return failure();
  Value isOwned =
      arith::ConstantIntOp::create(rewriter, op.getLoc(), 0, /*width=*/1);
  rewriter.replaceOp(op, SmallVector<Value>(op.getNumResults(), isOwned));
  return success();
}

namespace {

struct BufferizationToSPIRVInterface final : ConvertToSPIRVPatternInterface {
  using ConvertToSPIRVPatternInterface::ConvertToSPIRVPatternInterface;

  void loadDependentDialects(MLIRContext *context) const override {
    context->loadDialect<arith::ArithDialect, memref::MemRefDialect>();
  }

  void populateExpansionPatterns(const spirv::TargetEnv &targetEnv,
                                 RewritePatternSet &patterns) const override {
    patterns.add(expandClone);
    patterns.add(expandDealloc);
  }

  std::string explainFailure(Operation *op,
                             const spirv::TargetEnv &targetEnv) const override {
    if (isa<CloneOp>(op))
      return "a new allocation cannot have the type of its result; give that "
             "the input's shape and elements, and the identity layout";
    if (isa<DeallocOp>(op))
      return "its results compare addresses, which a shader lacks, and they "
             "decide more than what is freed; a shader needs no deallocation, "
             "so leave that pass out";
    return "SPIR-V has no tensors; finish bufferizing the kernel, or compile "
           "the whole program with tospirv-compile";
  }
};

} // namespace

void mlir::registerConvertBufferizationToSPIRVInterface(
    DialectRegistry &registry) {
  tospirv::attachInterface<bufferization::BufferizationDialect,
                           BufferizationToSPIRVInterface>(registry);
}
