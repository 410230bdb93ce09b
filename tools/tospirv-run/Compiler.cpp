//===- Compiler.cpp - Calls tospirv-compile -------------------------------===//

#include "Compiler.h"
#include "Interruption.h"
#include "Support/Error.h"
#include "Support/Process.h"

#include <optional>

using namespace mlir::tospirv;

constexpr const char *kCompiler = "tospirv-compile";

void runtime::runCompiler(std::vector<std::string> arguments) {
  std::optional<os::ChildProcess> compiler;
  auto start = [&] {
    try {
      compiler.emplace(kCompiler, std::move(arguments));
    } catch (const std::runtime_error &error) {
      fail("cannot run ", kCompiler, ": ", error.what(),
           "; put it beside tospirv-run or on the PATH, or give a bundle that ",
           "was compiled elsewhere");
    }
  };
  // On an interruption, kill the compiler and wait for it. Otherwise it could
  // write to the scratch directory after that has been removed.
  InterruptionGuard guard(start, [&] { compiler->kill(); });
  compiler->wait();
}
