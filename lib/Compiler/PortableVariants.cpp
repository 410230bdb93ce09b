//===- PortableVariants.cpp - The variants of vulkan-portable -------------===//

#include "Compiler/PortableVariants.h"

#include "Bundle/PortableTargets.h"
#include "Compiler/Backends/Backends.h"
#include "Compiler/IR/Dialect.h"
#include "Compiler/Strategy/TuningFiles.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include <utility>

using namespace mlir;
using namespace mlir::tospirv;

namespace {
/// Which of the element types of cooperative matrices a program has.
struct NarrowTypes {
  explicit NarrowTypes(ModuleOp program);

  bool has(FactorType type) const {
    return type == FactorType::F16 ? hasF16 : hasI8;
  }

  bool hasF16 = false, hasI8 = false;
};
} // namespace

NarrowTypes::NarrowTypes(ModuleOp program) {
  AttrTypeWalker walker;
  walker.addWalk([&](Type type) {
    hasF16 |= type.isF16();
    hasI8 |= type.isInteger(8);
  });
  program.walk([&](Block *block) {
    for (Type type : block->getArgumentTypes())
      walker.walk(type);
    for (Operation &op : *block)
      for (Type type : op.getResultTypes())
        walker.walk(type);
  });
}

/// Returns `target` without its name, and without the features that a program
/// with these `types` cannot use.
static TargetDescription getRelevantPart(TargetDescription target,
                                         const NarrowTypes &types) {
  target.name.clear();
  if (!types.hasF16)
    llvm::erase(target.capabilities, "Float16");
  llvm::erase_if(target.matrices, [&](const MatrixShape &shape) {
    return !types.has(shape.type);
  });
  if (target.matrices.empty()) {
    llvm::erase(target.capabilities, "CooperativeMatrixKHR");
    llvm::erase(target.extensions, "SPV_KHR_cooperative_matrix");
  }
  return target;
}

SmallVector<TargetDescription, 0>
tospirv::getUsablePortableTargets(ModuleOp program) {
  // The remark that matrices are lost is made once, and only if they matter.
  NarrowTypes types(program);
  ScopedDiagnosticHandler once(
      program.getContext(),
      [isQuiet = !types.hasF16 && !types.hasI8](Diagnostic &) mutable {
        return success(std::exchange(isQuiet, true));
      });
  auto targets = llvm::to_vector<0>(getPortableTargets());
  for (TargetDescription &target : targets)
    dropUnvalidatedMatrices(target, UnknownLoc::get(program.getContext()));
  return targets;
}

void tospirv::eraseRedundantVariants(SmallVectorImpl<ModuleOp> &variants) {
  if (variants.empty())
    return;
  NarrowTypes types(variants.front());
  SmallVector<TargetDescription, 0> later;
  SmallVector<ModuleOp> kept;
  for (ModuleOp variant : llvm::reverse(variants)) {
    TargetDescription part = getRelevantPart(getTarget(variant), types);
    if (llvm::is_contained(later, part) && !variant->hasAttr(kTuningAttrName)) {
      variant.erase();
      continue;
    }
    later.push_back(std::move(part));
    kept.push_back(variant);
  }
  variants.assign(kept.rbegin(), kept.rend());
}

LogicalResult
tospirv::compileThoseThatCan(ArrayRef<ModuleOp> variants,
                             function_ref<LogicalResult(ModuleOp)> compile) {
  if (variants.empty())
    return success();
  MLIRContext *context = variants.front()->getContext();
  SmallVector<std::string> leftOut;
  std::vector<std::vector<Diagnostic>> errors;
  for (ModuleOp variant : variants) {
    std::string name = getTarget(variant).name;
    std::vector<Diagnostic> own;
    ScopedDiagnosticHandler collect(context, [&](Diagnostic &diagnostic) {
      if (diagnostic.getSeverity() != DiagnosticSeverity::Error)
        return failure();
      own.push_back(std::move(diagnostic));
      return success();
    });
    // A pass that reports an error has failed, whatever it returns.
    if (succeeded(compile(variant)) && own.empty())
      continue;
    variant.erase();
    leftOut.push_back(std::move(name));
    errors.push_back(std::move(own));
  }
  if (leftOut.empty())
    return success();
  if (leftOut.size() == variants.size()) {
    for (Diagnostic &error : errors.front())
      context->getDiagEngine().emit(std::move(error));
    return failure();
  }

  InFlightDiagnostic warning = emitWarning(UnknownLoc::get(context));
  warning << "some devices will be slower, or unable to run the bundle, since "
             "the program cannot be compiled for '"
          << llvm::join(leftOut, "', '") << "'";
  llvm::StringSet<> reasons;
  for (const std::vector<Diagnostic> &own : errors) {
    if (own.empty())
      continue;
    // What follows a semicolon is advice on how to mend an error.
    std::string reason = StringRef(own.front().str()).split("; ").first.str();
    if (reasons.insert(reason).second)
      warning.attachNote(own.front().getLocation()) << Twine(reason);
  }
  return success();
}
