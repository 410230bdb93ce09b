//===- AdoptGPUModules.cpp - Take in ready-made kernels -------------------===//
//
// A program may bring kernels of its own, in a `gpu.module`. The later stages
// know only one form of such code, a `gpu.launch` in a function, so each
// `gpu.launch_func` gets a copy of its kernel:
//
//   gpu.launch_func @m::@k ... args(%x)        gpu.launch ... {
//   gpu.module @m {                      =>      ... uses of %x ...
//     gpu.func @k(%a) kernel { ... }             gpu.terminator
//   }                                          }
//
// A kernel that nothing launches is meant for a host other than ours. It
// becomes a `tospirv.kernel` at once, and so keeps its name and its arguments.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Input/Passes.h"

#include "ConvertToSPIRV/KernelABI.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_ADOPTGPUMODULESPASS
#include "Compiler/Input/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

/// Replaces `call` with a `gpu.launch` of a copy of `kernel`. The launch
/// captures the operands directly, so later passes can see if two of them
/// alias.
static void inlineKernel(gpu::LaunchFuncOp call, gpu::GPUFuncOp kernel) {
  OpBuilder builder(call);
  auto toIndex = [&](Value size) {
    return getValueOrCreateCastToIndexLike(builder, call.getLoc(),
                                           builder.getIndexType(), size);
  };
  auto launch = gpu::LaunchOp::create(
      builder, call.getLoc(), toIndex(call.getGridSizeX()),
      toIndex(call.getGridSizeY()), toIndex(call.getGridSizeZ()),
      toIndex(call.getBlockSizeX()), toIndex(call.getBlockSizeY()),
      toIndex(call.getBlockSizeZ()), call.getDynamicSharedMemorySize(),
      /*asyncTokenType=*/nullptr, /*asyncDependencies=*/{},
      ValueRange(kernel.getWorkgroupAttributions()).getTypes(),
      ValueRange(kernel.getPrivateAttributions()).getTypes());
  // The launch gives the workgroup's size, but has no place for the subgroup's.
  if (spirv::EntryPointABIAttr abi = spirv::lookupEntryPointABI(kernel);
      abi && abi.getSubgroupSize())
    launch->setAttr(spirv::getEntryPointABIAttrName(),
                    spirv::getEntryPointABIAttr(call.getContext(), {},
                                                abi.getSubgroupSize()));

  IRMapping mapping;
  mapping.map(kernel.getArguments(), call.getKernelOperands());
  mapping.map(kernel.getWorkgroupAttributions(),
              launch.getWorkgroupAttributions());
  mapping.map(kernel.getPrivateAttributions(), launch.getPrivateAttributions());
  Region &body = launch.getBody();
  kernel.getBody().cloneInto(&body, mapping);
  // The launch came with an empty entry block, which takes the copied entry's
  // ops.
  Block *first = body.front().getNextNode();
  body.front().getOperations().splice(body.front().end(),
                                      first->getOperations());
  first->erase();
  for (Block &block : body) {
    if (auto exit = dyn_cast<gpu::ReturnOp>(block.back())) {
      builder.setInsertionPoint(exit);
      gpu::TerminatorOp::create(builder, exit.getLoc());
      exit.erase();
    }
  }
  call.erase();
}

/// Adds a `tospirv.kernel` for `kernel`, which nothing launches. It holds a
/// copy of the whole `gpu.module`, for its globals and helper functions, but
/// none of the other kernels.
static LogicalResult exportKernel(gpu::GPUFuncOp kernel, SymbolTable &symbols) {
  if (symbols.lookup(kernel.getName()))
    return kernel.emitError()
           << "a kernel that nothing launches keeps its name, but '"
           << kernel.getName() << "' is taken; rename it";
  OpBuilder builder(kernel.getContext());
  auto container = KernelOp::create(builder, kernel.getLoc(), kernel.getName());
  symbols.insert(container);
  builder.setInsertionPointToEnd(container.getBody());
  auto copy = cast<gpu::GPUModuleOp>(builder.clone(*kernel->getParentOp()));
  for (auto other : llvm::make_early_inc_range(copy.getOps<gpu::GPUFuncOp>()))
    if (other.isKernel() && other.getName() != kernel.getName())
      other.erase();
  // A bundle lists all bindings of a kernel, so the conversion may add none.
  copy.lookupSymbol(kernel.getName())
      ->setAttr(kPointersOnlyAttrName, builder.getUnitAttr());
  return success();
}

/// Moves the globals and helper functions of `module` to the top of the
/// program, where the code of the new launches can refer to them. One whose
/// name is taken there is renamed.
static void hoistSymbols(gpu::GPUModuleOp module, SymbolTable &symbols) {
  SymbolTable own(module);
  for (auto symbol :
       llvm::make_early_inc_range(module.getOps<SymbolOpInterface>())) {
    if (isa<gpu::GPUFuncOp>(symbol))
      continue;
    if (symbols.lookup(symbol.getNameAttr()))
      (void)own.renameToUnique(symbol, {&symbols});
    symbol->remove();
    symbols.insert(symbol);
    symbol.setPrivate();
  }
}

namespace {
struct AdoptGPUModulesPass
    : tospirv::impl::AdoptGPUModulesPassBase<AdoptGPUModulesPass> {
  void runOnOperation() override {
    ModuleOp program = getOperation();
    llvm::MapVector<gpu::LaunchFuncOp, gpu::GPUFuncOp> calls;
    DenseSet<Operation *> launched;
    SymbolTableCollection tables;
    WalkResult walk = program.walk([&](gpu::LaunchFuncOp call) -> WalkResult {
      auto kernel = tables.lookupNearestSymbolFrom<gpu::GPUFuncOp>(
          call, call.getKernel());
      if (!kernel || call.getAsyncToken() || call.hasClusterSize())
        return call.emitError("only a synchronous launch of a gpu.func, "
                              "without clusters, is supported");
      calls[call] = kernel;
      launched.insert(kernel);
      return WalkResult::advance();
    });
    if (walk.wasInterrupted())
      return signalPassFailure();

    SymbolTable symbols(program);
    auto modules = llvm::to_vector(program.getOps<gpu::GPUModuleOp>());
    // A kernel may have the name of its module.
    for (gpu::GPUModuleOp module : modules)
      symbols.remove(module);
    for (gpu::GPUModuleOp module : modules)
      for (auto kernel : module.getOps<gpu::GPUFuncOp>())
        if (kernel.isKernel() && !launched.contains(kernel) &&
            failed(exportKernel(kernel, symbols)))
          return signalPassFailure();
    for (gpu::GPUModuleOp module : modules)
      hoistSymbols(module, symbols);
    for (auto [call, kernel] : calls)
      inlineKernel(call, kernel);
    for (gpu::GPUModuleOp module : modules)
      module.erase();
  }
};
} // namespace
