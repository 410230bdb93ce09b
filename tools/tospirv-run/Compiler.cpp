//===- Compiler.cpp - Calls tospirv-compile -------------------------------===//

#include "Compiler.h"
#include "Interruption.h"
#include "Support/Error.h"

#include <csignal>
#include <filesystem>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace fs = std::filesystem;
using namespace mlir::tospirv;

constexpr const char *kCompiler = "tospirv-compile";

static std::string findCompiler() {
  std::error_code error;
  fs::path beside =
      fs::read_symlink("/proc/self/exe", error).replace_filename(kCompiler);
  return !error && fs::exists(beside, error) ? beside.string() : kCompiler;
}

void runtime::runCompiler(std::vector<std::string> arguments) {
  std::string program = findCompiler();
  std::vector<char *> argv = {program.data()};
  for (std::string &argument : arguments)
    argv.push_back(argument.data());
  argv.push_back(nullptr);

  pid_t child = 0;
  auto start = [&] {
    if (int error = posix_spawnp(&child, program.c_str(), nullptr, nullptr,
                                 argv.data(), environ))
      fail("cannot run ", kCompiler, ": ",
           std::generic_category().message(error),
           "; put it beside tospirv-run or on the PATH, or give a bundle that ",
           "was compiled elsewhere");
  };
  // On an interruption, kill the compiler and wait for it. Otherwise it could
  // write to the scratch directory after that has been removed.
  InterruptionGuard guard(start, [&] {
    if (waitpid(child, nullptr, WNOHANG) == 0 && kill(child, SIGKILL) == 0)
      waitpid(child, nullptr, 0);
  });
  int status = 0;
  if (waitpid(child, &status, 0) < 0)
    fail("cannot wait for ", kCompiler, ": ",
         std::generic_category().message(errno));
  if (WIFSIGNALED(status))
    fail(kCompiler, " was ended by signal ", WTERMSIG(status));
  if (WEXITSTATUS(status) != 0)
    fail(kCompiler, " failed");
}
