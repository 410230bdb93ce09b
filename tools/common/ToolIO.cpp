//===- ToolIO.cpp - Files and errors of the MLIR tools --------------------===//

#include "ToolIO.h"

#include "Driver/Source.h"
#include "mlir/Support/FileUtilities.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "llvm/Support/WithColor.h"

#include <csignal>

using namespace mlir;

LogicalResult tospirv::reportError(const Twine &message) {
  llvm::WithColor::error() << message << '\n';
  return failure();
}

void tospirv::reportLimitsAsErrors() {
  // Without the signal, a write past the limit fails as on a full disk.
  signal(SIGXFSZ, SIG_IGN);
  llvm::install_bad_alloc_error_handler([](void *, const char *, bool) {
    llvm::errs() << "error: out of memory\n";
    _Exit(1);
  });
}

std::unique_ptr<llvm::MemoryBuffer> tospirv::readProgram(StringRef path) {
  std::string problem;
  std::unique_ptr<llvm::MemoryBuffer> file = openInputFile(path, &problem);
  if (!file) {
    (void)reportError(problem);
    return nullptr;
  }
  return prepareSource(std::move(file), llvm::errs());
}

LogicalResult tospirv::loadDialectPlugins(ArrayRef<std::string> paths,
                                          DialectRegistry &registry) {
  for (const std::string &path : paths) {
    llvm::Expected<DialectPlugin> plugin = DialectPlugin::load(path);
    if (!plugin)
      return reportError(llvm::toString(plugin.takeError()));
    plugin->registerDialectRegistryCallbacks(registry);
  }
  return success();
}
