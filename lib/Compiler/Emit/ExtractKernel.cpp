//===- ExtractKernel.cpp - From a launch to a gpu.func --------------------===//
//
// A kernel's @body mixes the host's work, computing the size of the grid, with
// the device's, inside the `gpu.launch`. This separates them:
//
//   func.func @body(%x: memref<?xf32>, %n: index) {
//     gpu.launch blocks(...) in (%n, 1, 1) threads(...) in (64, 1, 1) { CODE }
//   }
//
// becomes two functions with the same arguments:
//
//   func.func @workgroups(%x, %n) { return %n, 1, 1 }
//   gpu.module @code {
//     gpu.func @main(%x, %n) kernel {known_block_size = [64, 1, 1]} { CODE }
//   }
//
// Upstream's outlining would make an argument of each value that the launch
// captures. Here the device computes those again from the body's arguments, so
// the kernel's signature stays as it is.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Emit/Passes.h"

#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Launches.h"
#include "Compiler/Rewrites/LowerFaults.h"
#include "ConvertToSPIRV/IndexArithmetic.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_EXTRACTKERNELPASS
#include "Compiler/Emit/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

/// Moves the code of `body` and of the launch in it into a new `gpu.func`.
static void buildEntryPoint(OpBuilder &builder, func::FuncOp body,
                            gpu::LaunchOp launch,
                            ArrayRef<int32_t> workgroupSize) {
  Location loc = launch.getLoc();
  auto function = gpu::GPUFuncOp::create(
      builder, loc, "main", body.getFunctionType(),
      ValueRange(launch.getWorkgroupAttributions()).getTypes(),
      ValueRange(launch.getPrivateAttributions()).getTypes());
  function->setAttr(gpu::GPUDialect::getKernelFuncAttrName(),
                    builder.getUnitAttr());
  function.setKnownBlockSize(workgroupSize);
  if (auto abi = launch->getAttrOfType<spirv::EntryPointABIAttr>(
          spirv::getEntryPointABIAttrName()))
    function->setAttr(spirv::getEntryPointABIAttrName(),
                      spirv::getEntryPointABIAttr(builder.getContext(),
                                                  workgroupSize,
                                                  abi.getSubgroupSize()));
  function.setArgAttrsAttr(body.getArgAttrsAttr());
  for (auto [argument, old] :
       llvm::zip(function.getArguments(), body.getArguments()))
    argument.setLoc(old.getLoc());

  IRRewriter rewriter(builder.getContext());
  Block &entry = function.front();
  rewriter.mergeBlocks(&body.front(), &entry, function.getArguments());
  rewriter.eraseOp(entry.getTerminator());
  rewriter.setInsertionPointToEnd(&entry);
  // The launch's region takes the ids of the workgroup and the invocation, the
  // sizes of the grid and the workgroup, and then its memory attributions.
  SmallVector<Value> arguments;
  static constexpr std::array kDims = {gpu::Dimension::x, gpu::Dimension::y,
                                       gpu::Dimension::z};
  for (gpu::Dimension dim : kDims)
    arguments.push_back(gpu::BlockIdOp::create(rewriter, loc, dim));
  for (gpu::Dimension dim : kDims)
    arguments.push_back(gpu::ThreadIdOp::create(rewriter, loc, dim));
  for (gpu::Dimension dim : kDims)
    arguments.push_back(gpu::GridDimOp::create(rewriter, loc, dim));
  for (int32_t size : workgroupSize)
    arguments.push_back(arith::ConstantIndexOp::create(rewriter, loc, size));
  llvm::append_range(
      arguments, entry.getArguments().drop_front(function.getNumArguments()));

  Region &code = launch.getBody();
  rewriter.mergeBlocks(&code.front(), &entry, arguments);
  rewriter.inlineRegionBefore(code, function.getBody(),
                              function.getBody().end());
  rewriter.eraseOp(launch);
  for (Block &block : function.getBody()) {
    if (auto exit = dyn_cast<gpu::TerminatorOp>(block.back())) {
      rewriter.setInsertionPoint(exit);
      rewriter.replaceOpWithNewOp<gpu::ReturnOp>(exit);
    }
  }
  eraseDeadOps(function);
}

static LogicalResult extractKernel(KernelOp kernel, func::FuncOp body) {
  // A launch that stores only to empty arrays has been erased as dead. Later
  // stages still expect a kernel, so it gets one with no workgroups.
  if (body.getOps<gpu::LaunchOp>().empty()) {
    OpBuilder builder(body.front().getTerminator());
    buildLinearLaunch(builder, body.getLoc(),
                      IndexArithmetic(builder, body.getLoc()).constant(0),
                      /*workgroupSize=*/1, getTarget(kernel).limits);
  }
  auto launches = body.getOps<gpu::LaunchOp>();
  if (!llvm::hasSingleElement(launches))
    return kernel.emitError("expected one gpu.launch in the kernel's body");
  gpu::LaunchOp launch = *launches.begin();
  if (launch.getAsyncToken() || launch.hasClusterSize())
    return launch.emitError(
        "only a synchronous launch without clusters is supported");
  gpu::KernelDim3 block = launch.getBlockSizeOperandValues();
  SmallVector<int32_t> workgroupSize;
  for (Value size : {block.x, block.y, block.z}) {
    std::optional<int64_t> constant = getConstantIntValue(size);
    if (!constant || *constant < 1 || *constant > INT32_MAX)
      return launch.emitError("the workgroup size of a SPIR-V kernel is fixed, "
                              "so it must be made of positive constants");
    workgroupSize.push_back(static_cast<int32_t>(*constant));
  }

  lowerFaults(launch);
  OpBuilder builder(body);
  gpu::KernelDim3 grid = launch.getGridSizeOperandValues();
  buildHostFunction(body, KernelOp::kWorkgroupsName, {grid.x, grid.y, grid.z});
  auto module = gpu::GPUModuleOp::create(builder, kernel.getLoc(), "code");
  for (auto global :
       llvm::make_early_inc_range(kernel.getOps<memref::GlobalOp>()))
    global->moveBefore(module.getBody(), module.getBody()->end());
  builder.setInsertionPointToEnd(module.getBody());
  buildEntryPoint(builder, body, launch, workgroupSize);
  body.erase();
  return success();
}

namespace {
struct ExtractKernelPass
    : tospirv::impl::ExtractKernelPassBase<ExtractKernelPass> {
  void runOnOperation() override {
    KernelOp kernel = getOperation();
    auto body = kernel.getBodyFunction();
    if (body && failed(extractKernel(kernel, body)))
      signalPassFailure();
  }
};
} // namespace
