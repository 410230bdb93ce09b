//===- TuningFiles.cpp - Give kernels their measured strategies -----------===//

#include "Compiler/Strategy/TuningFiles.h"

#include "Bundle/Tuning.h"
#include "Compiler/IR/Dialect.h"
#include "Support/Error.h"
#include "Support/Files.h"
#include "mlir/AsmParser/AsmParser.h"

using namespace mlir;
using namespace mlir::tospirv;

/// MLIR's parser would overflow the stack on deeply nested text.
static constexpr size_t kMaxStrategyLength = 1024;

static Attribute parseStrategy(StringRef text, MLIRContext *context) {
  if (text.size() > kMaxStrategyLength)
    return nullptr;
  return parseAttribute(text, context);
}

LogicalResult tospirv::applyTuningFile(ModuleOp variants,
                                       const std::string &path) {
  MLIRContext *context = variants.getContext();
  auto refuse = [&] {
    return emitError(UnknownLoc::get(context))
           << "the tuning file '" << path << "': ";
  };
  Result<Tuning> tuning = capture([&] {
    return unwrap(parseTuning(readFile(toPath(path), kMaxTuningFileSize)));
  });
  if (!tuning)
    return refuse() << tuning.error();

  llvm::StringMap<Attribute> strategies;
  for (const auto &[key, text] : tuning->kernels)
    if (key.empty() || !(strategies[key] = parseStrategy(text, context)))
      return refuse()
             << "the kernel '" << key
             << "' needs a key, and an attribute such as a #tospirv.strategy";

  bool isUsed = false;
  for (auto variant : variants.getOps<ModuleOp>()) {
    if (getTarget(variant).name != tuning->target)
      continue;
    isUsed = true;
    // This file wins over those that were applied before.
    llvm::StringMap<Attribute> merged = strategies;
    if (auto earlier = variant->getAttrOfType<DictionaryAttr>(kTuningAttrName))
      for (NamedAttribute entry : earlier)
        merged.try_emplace(entry.getName(), entry.getValue());
    NamedAttrList entries;
    for (const auto &[key, strategy] : merged)
      entries.append(key, strategy);
    variant->setAttr(kTuningAttrName, entries.getDictionary(context));
  }
  if (!isUsed)
    return refuse() << "it is for the target '" << tuning->target
                    << "', which is not among those given";
  return success();
}

void tospirv::warnOfUnusedTuning(ModuleOp variant) {
  auto tuning = variant->getAttrOfType<DictionaryAttr>(kTuningAttrName);
  if (tuning && !tuning.empty() &&
      llvm::none_of(variant.getOps<KernelOp>(), [&](KernelOp kernel) {
        return kernel.getChoice() &&
               tuning.contains(kernel.getChoice()->getKey());
      }))
    emitWarning(UnknownLoc::get(variant.getContext()),
                "no tuned kernel is in this program; tune again after the "
                "program or the compiler changes");
}
