//===- FinishSPIRVPass.cpp - Make SPIR-V modules ready to run -------------===//
//
// A `spirv.module` that comes out of a conversion is not yet a valid shader.
// Its kernels have arguments, it has no entry points, and it does not declare
// what it needs of the device. Nothing keeps a driver from simplifying its
// floats, either. `finishModule`, at the end of this file, mends these in turn.
//
//===----------------------------------------------------------------------===//

#include "ConvertToSPIRV/FinishSPIRVPass.h"

#include "Conversion/VCECollector.h"
#include "ConvertToSPIRV/Instruction.h"
#include "Finish/Buffers.h"
#include "Finish/CallTree.h"
#include "Finish/DebugInfo.h"
#include "Finish/Finish.h"
#include "Finish/OpenCL.h"
#include "Finish/Validate.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/IR/Threading.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_FINISHSPIRVPASS
#include "Finish/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

namespace {

struct FinishSPIRVPass final
    : tospirv::impl::FinishSPIRVPassBase<FinishSPIRVPass> {
  using Base::Base;
  void runOnOperation() override;
};

} // namespace

static void eraseDeadOps(spirv::ModuleOp module) {
  module->walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    if (op->getNumResults() != 0 && op->use_empty() &&
        (isPureInstruction(op) || wouldOpBeTriviallyDead(op)))
      op->erase();
  });
}

/// Erases the functions that no entry point reaches. They could make the module
/// invalid, as one that takes a pointer to a buffer does: the conversion
/// inlines its calls, but keeps a public definition. A module without entry
/// points, or with linkage, is a library, and keeps all its functions.
static void eraseDeadFunctions(spirv::ModuleOp module,
                               ArrayRef<CallTree> trees) {
  auto functions = module.getOps<spirv::FuncOp>();
  if (trees.empty() || llvm::any_of(functions, [](spirv::FuncOp function) {
        return function.getLinkageAttributes().has_value();
      }))
    return;
  DenseSet<Operation *> live;
  for (const CallTree &tree : trees)
    live.insert_range(tree.functions);
  for (spirv::FuncOp function : llvm::make_early_inc_range(functions))
    if (!live.contains(function))
      function.erase();
}

/// Asks for IEEE 754's arithmetic, as far as the target offers it. Without
/// these modes a driver may assume that no value is NaN or infinite, round
/// toward zero, and flush subnormals. A mode is not added where the module
/// states it already, or states its opposite.
static void requestFloatModes(spirv::ModuleOp module, ArrayRef<CallTree> trees,
                              const spirv::TargetEnv &targetEnv) {
  using Mode = spirv::ExecutionMode;
  struct Request {
    spirv::Capability capability;
    Mode mode;
    std::optional<Mode> opposite;
  };
  constexpr Request kRequests[] = {
      {spirv::Capability::SignedZeroInfNanPreserve,
       Mode::SignedZeroInfNanPreserve, std::nullopt},
      {spirv::Capability::RoundingModeRTE, Mode::RoundingModeRTE,
       Mode::RoundingModeRTZ},
      {spirv::Capability::DenormPreserve, Mode::DenormPreserve,
       Mode::DenormFlushToZero}};

  auto builder = OpBuilder::atBlockEnd(module.getBody());
  for (auto [capability, mode, opposite] : kRequests) {
    if (!targetEnv.allows(capability))
      continue;
    DenseSet<StringRef> decided;
    for (auto stated : module.getOps<spirv::ExecutionModeOp>())
      if (stated.getExecutionMode() == mode ||
          stated.getExecutionMode() == opposite)
        decided.insert(stated.getFn());
    for (const CallTree &tree : trees) {
      spirv::EntryPointOp entry = tree.entry;
      if (!decided.contains(entry.getFn()))
        for (int32_t width : tree.floatWidths)
          spirv::ExecutionModeOp::create(builder, entry.getLoc(), entry.getFn(),
                                         mode, builder.getI32ArrayAttr(width));
    }
  }
}

/// Keeps the driver from folding the floats of compute shaders: see
/// HideFloats.cpp. A function that another kind of entry point reaches too is
/// left alone. The module is marked, so that a second run of the pass adds
/// nothing.
static void guardFloats(spirv::ModuleOp module,
                        const spirv::TargetEnv &targetEnv) {
  constexpr StringLiteral kGuardedAttrName = "tospirv.guarded_floats";
  if (module->hasAttr(kGuardedAttrName))
    return;
  SetVector<Operation *> functions, others;
  for (CallTree &tree : getCallTrees(module)) {
    bool isCompute =
        tree.entry.getExecutionModel() == spirv::ExecutionModel::GLCompute;
    if (!tree.floatWidths.empty())
      (isCompute ? functions : others).insert_range(tree.functions);
  }
  functions.set_subtract(others);
  if (functions.empty())
    return;
  if (!targetEnv.allows(spirv::Capability::SignedZeroInfNanPreserve))
    llvm::for_each(functions, expandClassTests);
  hideFloats(module, functions.getArrayRef());
  eraseDeadOps(module);
  module->setAttr(kGuardedAttrName, UnitAttr::get(module.getContext()));
}

/// Adds what `op` needs beyond `VCECollector::add`, which also decides what is
/// legal during Convert. A pattern may create these forms on any target, so
/// they are allowed there and checked only here.
static bool addLateRequirements(Operation *op, VCECollector &requirements) {
  if (auto select = dyn_cast<spirv::SelectOp>(op))
    if (!isa<VectorType>(select.getCondition().getType()) &&
        isa<spirv::CompositeType>(select.getType()))
      return requirements.add(spirv::Version::V_1_4);
  if (isa<spirv::FuncOp, spirv::GlobalVariableOp>(op) &&
      op->getAttr("linkage_attributes"))
    return requirements.add(spirv::Capability::Linkage);
  if (op->getDiscardableAttr("no_signed_wrap") ||
      op->getDiscardableAttr("no_unsigned_wrap"))
    return requirements.add(
        spirv::Extension::SPV_KHR_no_integer_wrap_decoration);
  return true;
}

/// Adds what each op of `module` needs. Emits an error if the target lacks it.
static LogicalResult deduceRequirements(spirv::ModuleOp module,
                                        VCECollector &requirements) {
  WalkResult result = module->walk([&](Operation *op) {
    if (requirements.add(op) && addLateRequirements(op, requirements))
      return WalkResult::advance();
    InFlightDiagnostic error = emitError(op->getLoc());
    error << "'" << op->getName() << "' ";
    if (requirements.getMissing().empty())
      error << "uses a type that SPIR-V does not have";
    else
      error << "needs " << requirements.getMissing()
            << ", which the target lacks";
    return WalkResult::interrupt();
  });
  return failure(result.wasInterrupted());
}

/// Fills in the entry point's list of global variables. Before SPIR-V 1.4 it
/// may list only inputs and outputs, and from then on it must list all that it
/// uses.
static void listInterface(const CallTree &tree, spirv::Version version) {
  SmallVector<Attribute> names;
  for (spirv::GlobalVariableOp variable : tree.variables)
    if (version >= spirv::Version::V_1_4 ||
        variable.storageClass() == spirv::StorageClass::Input ||
        variable.storageClass() == spirv::StorageClass::Output)
      names.push_back(SymbolRefAttr::get(variable));
  spirv::EntryPointOp entry = tree.entry;
  entry.setInterfaceAttr(ArrayAttr::get(entry.getContext(), names));
}

/// Returns the `spirv.target_env` on or around `module`. Without one, the
/// target is taken to have just what the module says that it requires.
static spirv::TargetEnvAttr getTarget(spirv::ModuleOp module) {
  if (spirv::TargetEnvAttr target = spirv::lookupTargetEnv(module))
    return target;
  if (std::optional<spirv::VerCapExtAttr> triple = module.getVceTriple())
    return spirv::TargetEnvAttr::get(
        *triple, spirv::getDefaultResourceLimits(module.getContext()));
  // Upstream's default target has no storage buffers, and so could not pass a
  // kernel its arguments. Add them.
  return spirv::TargetEnvAttr::get(
      spirv::VerCapExtAttr::get(
          spirv::Version::V_1_0, spirv::Capability::Shader,
          spirv::Extension::SPV_KHR_storage_buffer_storage_class,
          module.getContext()),
      spirv::getDefaultResourceLimits(module.getContext()));
}

/// Gives a shader that uses cooperative matrices the two things that they need:
/// Vulkan's memory model, and subgroups in which all invocations are active. A
/// module of version 1.6 gets the second without a flag on the pipeline.
static LogicalResult supportMatrices(spirv::ModuleOp module,
                                     VCECollector &requirements) {
  using enum spirv::Capability;
  if (module.getMemoryModel() != spirv::MemoryModel::GLSL450 ||
      !llvm::is_contained(requirements.getAttr().getCapabilities(),
                          CooperativeMatrixKHR))
    return success();
  bool hasDeviceScope = adoptVulkanMemoryModel(module);
  if (requirements.add(spirv::Version::V_1_6) &&
      requirements.add(VulkanMemoryModel) &&
      (!hasDeviceScope || requirements.add(VulkanMemoryModelDeviceScope)))
    return success();
  return emitError(module.getLoc())
         << "cooperative matrices need " << requirements.getMissing()
         << ", which the target lacks";
}

/// Each step may add or remove ops, so what the module needs is deduced after
/// all of them. Only then is its version known, on which the entry points
/// depend.
LogicalResult tospirv::finishModule(spirv::ModuleOp module) {
  spirv::TargetEnv targetEnv(getTarget(module));
  if (failed(lowerABI(module, targetEnv)))
    return failure();
  if (module.getMemoryModel() == spirv::MemoryModel::OpenCL &&
      failed(finishForOpenCL(module)))
    return failure();
  eraseDeadOps(module);
  guardFloats(module, targetEnv);

  SmallVector<CallTree, 1> trees = getCallTrees(module);
  eraseDeadFunctions(module, trees);
  requestFloatModes(module, trees, targetEnv);
  supportDeviceAddresses(module);

  // Keep what the module already declares: its author may know of a need that
  // no op shows.
  VCECollector requirements(targetEnv);
  if (std::optional<spirv::VerCapExtAttr> stated = module.getVceTriple()) {
    requirements.add(stated->getVersion());
    for (spirv::Capability capability : stated->getCapabilities())
      requirements.add(capability);
    for (spirv::Extension extension : stated->getExtensions())
      requirements.add(extension);
  }
  if (failed(deduceRequirements(module, requirements)) ||
      failed(supportMatrices(module, requirements)))
    return failure();
  module.setVceTripleAttr(requirements.getAttr());
  SymbolTable symbols(module);
  for (const CallTree &tree : trees) {
    listInterface(tree, requirements.getVersion());
    if (module.getMemoryModel() == spirv::MemoryModel::GLSL450)
      markCoherentBuffers(tree.functions.getArrayRef(), symbols);
  }
  if (module.getMemoryModel() == spirv::MemoryModel::GLSL450)
    markCoherentAddresses(module);
  markSharedBlocks(module);
  return success();
}

static LogicalResult validateModule(spirv::ModuleOp module) {
  FailureOr<SmallVector<uint32_t, 0>> words = serializeModule(module);
  if (failed(words))
    return failure();
  return validateBinary(module, *words, "finish-spirv's validate=false");
}

void FinishSPIRVPass::runOnOperation() {
  SmallVector<spirv::ModuleOp> modules;
  getOperation()->walk<WalkOrder::PreOrder>([&](spirv::ModuleOp module) {
    if (debugInfo)
      module->setAttr(kDebugInfoAttrName, UnitAttr::get(&getContext()));
    modules.push_back(module);
    return WalkResult::skip();
  });
  if (failed(failableParallelForEach(
          &getContext(), modules, [&](spirv::ModuleOp module) {
            return success(succeeded(finishModule(module)) &&
                           (!validate || succeeded(validateModule(module))));
          })))
    signalPassFailure();
}

std::unique_ptr<Pass>
tospirv::createFinishSPIRVPass(const FinishSPIRVPassOptions &options) {
  return std::make_unique<FinishSPIRVPass>(options);
}

void tospirv::registerFinishSPIRVPass() {
  registerPass([] { return createFinishSPIRVPass(); });
}
