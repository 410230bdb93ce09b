//===- Binaries.cpp - The binaries of a program's SPIR-V modules ----------===//
//
// Finds each `spirv.module`, finishes and serializes a copy of it, and reads
// from that copy how its kernels are launched.
//
//===----------------------------------------------------------------------===//

#include "ConvertToSPIRV/SPIRVFiles.h"

#include "Finish/CallTree.h"
#include "Finish/DebugInfo.h"
#include "Finish/Finish.h"
#include "Finish/Validate.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/IR/Threading.h"
#include "mlir/IR/Verifier.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace mlir::tospirv;

/// What the conversion of a `gpu.module` puts before its name.
constexpr StringLiteral kConvertedPrefix = "__spv__";

/// Whether `op`, which is outside any `spirv.module`, is device code that has
/// been converted only in part. Converted host code is no such thing.
static bool isStrayDeviceCode(Operation *op) {
  return isa_and_nonnull<spirv::SPIRVDialect>(op->getDialect()) &&
         (op->hasAttr(spirv::getEntryPointABIAttrName()) ||
          op->getParentOfType<gpu::GPUModuleOp>());
}

static FailureOr<SmallVector<spirv::ModuleOp>> findModules(Operation *root) {
  SmallVector<spirv::ModuleOp> modules;
  WalkResult result =
      root->walk<WalkOrder::PreOrder>([&](Operation *op) -> WalkResult {
        if (auto module = dyn_cast<spirv::ModuleOp>(op)) {
          modules.push_back(module);
          return WalkResult::skip();
        }
        if (!isStrayDeviceCode(op))
          return WalkResult::advance();
        return emitError(op->getLoc())
               << "'" << op->getName() << "' is not in a spirv.module, so its "
               << "kernel would be left out; put the kernel in a gpu.module, "
                  "and convert all of its dialects";
      });
  if (result.wasInterrupted())
    return failure();
  if (modules.empty())
    return emitError(root->getLoc())
           << "there is no spirv.module to serialize; run "
              "--convert-to-spirv=convert-gpu-modules=true first";
  return modules;
}

static std::string getName(spirv::ModuleOp module) {
  StringRef name = module.getSymName().value_or("");
  name.consume_front(kConvertedPrefix);
  auto parent = module->getParentOfType<gpu::GPUModuleOp>();
  return (name.empty() && parent ? parent.getName() : name).str();
}

static void addVariable(spirv::GlobalVariableOp variable,
                        SPIRVEntryPoint &entry) {
  spirv::StorageClass storage = variable.storageClass();
  if (std::optional<uint32_t> binding = variable.getBinding()) {
    entry.bindings.push_back(
        {.name = variable.getSymName().str(),
         .set = variable.getDescriptorSet().value_or(0),
         .binding = *binding,
         .storageClass = storage,
         .isReadOnly =
             storage == spirv::StorageClass::Uniform ||
             variable->hasAttr(getAttrName(spirv::Decoration::NonWritable))});
    return;
  }
  auto block = dyn_cast<spirv::StructType>(
      cast<spirv::PointerType>(variable.getType()).getPointeeType());
  if (storage != spirv::StorageClass::PushConstant || !block ||
      !block.hasOffset())
    return;
  for (auto [index, type] : llvm::enumerate(block.getElementTypes()))
    entry.pushConstants.push_back(
        {static_cast<uint32_t>(block.getMemberOffset(index)), type});
}

static void addMode(spirv::ExecutionModeOp mode, SPIRVEntryPoint &entry) {
  auto values = llvm::map_to_vector(
      mode.getValues().getAsValueRange<IntegerAttr>(), [](const APInt &value) {
        return static_cast<uint32_t>(value.getZExtValue());
      });
  if (mode.getExecutionMode() == spirv::ExecutionMode::LocalSize &&
      values.size() == 3)
    entry.workgroupSize = {values[0], values[1], values[2]};
  if (mode.getExecutionMode() == spirv::ExecutionMode::SubgroupSize &&
      values.size() == 1)
    entry.subgroupSize = values[0];
}

static FailureOr<std::vector<SPIRVEntryPoint>>
describeEntryPoints(spirv::ModuleOp module) {
  DenseMap<StringRef, SmallVector<spirv::ExecutionModeOp>> modes;
  for (auto mode : module.getOps<spirv::ExecutionModeOp>())
    modes[mode.getFn()].push_back(mode);

  std::vector<SPIRVEntryPoint> entries;
  for (CallTree &tree : getCallTrees(module)) {
    // Serialization has checked that the entry point names a function.
    auto function = cast<spirv::FuncOp>(tree.functions.front());
    StringRef name = function.getName();
    if (name.contains('\0') || !llvm::json::isUTF8(name))
      return emitError(function.getLoc())
             << "no host could ask for this kernel: its name must be UTF-8, "
                "without a null character";
    SPIRVEntryPoint &entry = entries.emplace_back();
    entry.name = name;
    entry.arguments = function.getArgumentTypes().vec();
    if (auto size = function->getAttrOfType<IntegerAttr>(kSubgroupSizeAttrName))
      entry.subgroupSize = size.getValue().getZExtValue();
    for (spirv::ExecutionModeOp mode : modes[name])
      addMode(mode, entry);
    for (spirv::GlobalVariableOp variable : tree.variables)
      addVariable(variable, entry);
    llvm::sort(entry.bindings, [](const auto &a, const auto &b) {
      return std::tie(a.set, a.binding, a.name) <
             std::tie(b.set, b.binding, b.name);
    });
    llvm::sort(entry.pushConstants, [](const auto &a, const auto &b) {
      return a.offset < b.offset;
    });
  }
  return entries;
}

static LogicalResult serializeCopy(spirv::ModuleOp original,
                                   const SPIRVFileOptions &options,
                                   SPIRVBinary &binary) {
  OwningOpRef<spirv::ModuleOp> module = original.clone();
  // The copy has no parent to inherit a target from.
  if (spirv::TargetEnvAttr target = spirv::lookupTargetEnv(original))
    (*module)->setAttr(spirv::getTargetEnvAttrName(), target);
  if (options.debugInfo)
    (*module)->setAttr(kDebugInfoAttrName,
                       UnitAttr::get(original.getContext()));
  if (failed(verify(*module)) || failed(finishModule(*module)))
    return failure();

  FailureOr<SmallVector<uint32_t, 0>> words = serializeModule(*module);
  if (failed(words))
    return failure();
  FailureOr<std::vector<SPIRVEntryPoint>> entries =
      describeEntryPoints(*module);
  if (failed(entries))
    return failure();
  FailureOr<StringRef> environment = StringRef();
  if (options.validate)
    environment = validateBinary(*module, *words, "--no-validate");
  if (failed(environment))
    return failure();
  binary = {.name = getName(original),
            .words = std::move(*words),
            .isOpenCL = module->getMemoryModel() == spirv::MemoryModel::OpenCL,
            .requirements = module->getVceTripleAttr(),
            .validatedFor = environment->str(),
            .entryPoints = std::move(*entries)};
  return success();
}

FailureOr<std::vector<SPIRVBinary>>
tospirv::serializeSPIRVModules(Operation *op, const SPIRVFileOptions &options) {
  FailureOr<SmallVector<spirv::ModuleOp>> modules = findModules(op);
  if (failed(modules))
    return failure();
  std::vector<SPIRVBinary> binaries(modules->size());
  if (failed(failableParallelForEachN(
          op->getContext(), 0, binaries.size(), [&](size_t index) {
            return serializeCopy((*modules)[index], options, binaries[index]);
          })))
    return failure();
  return binaries;
}
