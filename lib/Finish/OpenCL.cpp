//===- OpenCL.cpp - Finish kernels and libraries --------------------------===//
//
// An OpenCL module needs less finishing than a shader: its kernels keep their
// arguments, and its floats follow IEEE 754 unless the host builds it with
// other options. What is left is to forbid contraction, to put imports where
// SPIR-V wants them, and to check the rules of the OpenCL SPIR-V Environment
// Specification that SPIRV-Tools does not.
//
//===----------------------------------------------------------------------===//

#include "Finish/OpenCL.h"

#include "mlir/IR/SymbolTable.h"

using namespace mlir;

/// Whether a host can set an argument of `type`.
static bool isKernelArgument(Type type) {
  using enum spirv::StorageClass;
  if (auto pointer = dyn_cast<spirv::PointerType>(type))
    return llvm::is_contained({CrossWorkgroup, Workgroup, UniformConstant},
                              pointer.getStorageClass());
  auto vector = dyn_cast<VectorType>(type);
  return !(vector ? vector.getElementType() : type).isInteger(1);
}

static LogicalResult checkArguments(spirv::FuncOp kernel) {
  for (auto [index, type] : llvm::enumerate(kernel.getArgumentTypes()))
    if (!isKernelArgument(type))
      return emitError(kernel.getLoc())
             << "argument " << index << " of kernel '" << kernel.getName()
             << "' has the type " << type
             << ", which an OpenCL host cannot pass; pass a number, or a "
                "buffer in CrossWorkgroup, Workgroup or UniformConstant memory";
  return success();
}

/// A driver may fuse a product and a sum, and so skip a rounding, unless the
/// kernel has the execution mode ContractionOff. OpenCL has no way to say that
/// of a single instruction. An explicit `fma` stays fused.
static void forbidContraction(spirv::ModuleOp module) {
  constexpr auto kMode = spirv::ExecutionMode::ContractionOff;
  DenseSet<StringRef> stated;
  for (auto mode : module.getOps<spirv::ExecutionModeOp>())
    if (mode.getExecutionMode() == kMode)
      stated.insert(mode.getFn());
  auto builder = OpBuilder::atBlockEnd(module.getBody());
  for (auto entry : module.getOps<spirv::EntryPointOp>())
    if (stated.insert(entry.getFn()).second)
      spirv::ExecutionModeOp::create(builder, entry.getLoc(), entry.getFn(),
                                     kMode, builder.getI32ArrayAttr({}));
}

/// In a binary, all declarations of functions precede the first definition. The
/// serializer keeps the order that it is given.
static void hoistImports(spirv::ModuleOp module) {
  spirv::FuncOp firstDefinition;
  for (spirv::FuncOp function :
       llvm::make_early_inc_range(module.getOps<spirv::FuncOp>())) {
    if (function.isExternal() && firstDefinition)
      function->moveBefore(firstDefinition);
    else if (!function.isExternal() && !firstDefinition)
      firstDefinition = function;
  }
}

LogicalResult tospirv::finishForOpenCL(spirv::ModuleOp module) {
  SymbolTable symbols(module);
  for (auto entry : module.getOps<spirv::EntryPointOp>())
    if (failed(checkArguments(symbols.lookup<spirv::FuncOp>(entry.getFn()))))
      return failure();
  forbidContraction(module);
  hoistImports(module);
  return success();
}
