//===- CAPI.cpp - The C API of the compiler -------------------------------===//
//
// Each compilation has its own thread and its own `MLIRContext`. So it shares
// nothing with others, and all that it has allocated ends with it.
//
//===----------------------------------------------------------------------===//

#include "ConvertToSPIRV/CompilerC.h"

#include "Driver/Driver.h"
#include "Driver/Source.h"
#include "Support/Error.h"
#include "llvm/Support/JSON.h"

#include <future>
#include <variant>

using namespace mlir;
using namespace mlir::tospirv;

/// Often enough that Ctrl-C seems to act at once.
static constexpr std::chrono::milliseconds kProgressInterval(100);
/// MLIR reads the constants of bytecode in place, and refuses a buffer that is
/// less aligned than they ask. This is a page, as for a file that is mapped.
static constexpr llvm::Align kSourceAlignment = llvm::Align::Constant<4096>();

// NOLINTBEGIN(readability-identifier-naming)
struct tospirv_options {
  CompileOptions compiler;
  tospirv_progress_handler handler = nullptr;
  void *context = nullptr;
  /// The first error of `tospirv_options_add`.
  std::exception_ptr mistake;
};

struct tospirv_compilation {
  tospirv_status status = TOSPIRV_FAILED;
  std::string diagnostics;
  std::vector<std::byte> bundle = {};
};
// NOLINTEND(readability-identifier-naming)

const char *tospirv_compiler_version() { return TOSPIRV_VERSION; }

//===----------------------------------------------------------------------===//
// Options
//===----------------------------------------------------------------------===//

namespace {
struct Option {
  std::string_view name;
  std::variant<bool CompileOptions::*, unsigned CompileOptions::*,
               SmallVector<std::string> CompileOptions::*>
      field;
};
} // namespace

/// The flags of tospirv-compile, without those for plugins and passes. These
/// would change registries that the whole process shares.
static constexpr Option kOptions[] = {
    {"demote-f64", &CompileOptions::demoteF64},
    {"fast-math", &CompileOptions::fastMath},
    {"function", &CompileOptions::functions},
    {"g", &CompileOptions::debugInfo},
    {"generic-strategy", &CompileOptions::genericStrategy},
    {"max-specializations", &CompileOptions::maxSpecializations},
    {"strategy-rank", &CompileOptions::strategyRank},
    {"target", &CompileOptions::targets},
    {"tuning", &CompileOptions::tuningFiles},
    {"weights", &CompileOptions::weights}};

static void setField(bool &flag, const char *value) {
  if (value)
    fail("it takes no value");
  flag = true;
}

static void setField(unsigned &number, const char *value) {
  if (!value || StringRef(value).getAsInteger(/*Radix=*/10, number))
    fail("it needs an integer that is not negative");
}

static void setField(SmallVector<std::string> &list, const char *value) {
  if (!value)
    fail("it needs a value");
  list.push_back(value);
}

static void addOption(CompileOptions &options, const char *name,
                      const char *value) {
  if (!name)
    fail("the name of an option is null");
  const Option *option = std::ranges::find(kOptions, name, &Option::name);
  if (option == std::end(kOptions))
    fail("there is no option '", name, "'; the options are ",
         tospirv::join(kOptions, ", ",
                       [](const Option &known) { return known.name; }));
  withContext(tospirv::concat("the option '", name, "'"), [&] {
    std::visit([&](auto field) { setField(options.*field, value); },
               option->field);
  });
}

tospirv_options *tospirv_options_create() {
  return new (std::nothrow) tospirv_options;
}

void tospirv_options_destroy(tospirv_options *options) { delete options; }

void tospirv_options_add(tospirv_options *options, const char *name,
                         const char *value) {
  if (!options || options->mistake)
    return;
  try {
    addOption(options->compiler, name, value);
  } catch (const std::exception &) {
    options->mistake = std::current_exception();
  }
}

void tospirv_options_set_progress_handler(tospirv_options *options,
                                          tospirv_progress_handler handler,
                                          void *context) {
  if (!options)
    return;
  options->handler = handler;
  options->context = context;
}

//===----------------------------------------------------------------------===//
// Compiling
//===----------------------------------------------------------------------===//

/// Returns a copy that is aligned for bytecode, and has the final zero that
/// MLIR's lexer needs.
static std::unique_ptr<llvm::MemoryBuffer> copySource(StringRef source,
                                                      StringRef name) {
  auto copy = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
      source.size(), name, kSourceAlignment);
  if (!copy)
    throw std::bad_alloc();
  llvm::copy(source, copy->getBufferStart());
  return copy;
}

static FailureOr<std::vector<std::byte>>
compileSource(std::unique_ptr<llvm::MemoryBuffer> source,
              CompileOptions options, raw_ostream &diagnostics,
              Progress &progress) {
  source = prepareSource(std::move(source), diagnostics);
  if (!source)
    return failure();
  DialectRegistry registry;
  registerCompilerDialects(registry);
  Driver driver(registry, std::move(source), diagnostics, progress);
  ModuleOp program = driver.parse(/*keepsNames=*/options.debugInfo);
  if (!program)
    return failure();
  options.configurePassManager = [&](PassManager &pm) {
    driver.watch(pm);
    return success();
  };
  return compileToMemory(program, options);
}

/// Calls the progress handler until `work` is ready. Returns false as soon as
/// the handler cancels.
template <typename T>
static bool reportUntilReady(const std::future<T> &work,
                             const Progress &progress,
                             const tospirv_options &options) {
  do {
    auto [step, kernels, translated] = progress.getStatus();
    if (options.handler(options.context, step.c_str(), translated, kernels))
      return false;
  } while (work.wait_for(kProgressInterval) != std::future_status::ready);
  return true;
}

static tospirv_compilation run(const tospirv_options &options, StringRef source,
                               StringRef name) {
  if (options.mistake)
    std::rethrow_exception(options.mistake);
  std::string text;
  llvm::raw_string_ostream diagnostics(text);
  Progress progress;
  // The limits on nesting assume a stack of the usual size, which the caller's
  // thread may not have. And that thread must stay free for the handler, since
  // Python, for one, looks for Ctrl-C only on its main thread.
  auto work = std::async(std::launch::async, [&] {
    return compileSource(copySource(source, name), options.compiler,
                         diagnostics, progress);
  });
  if (options.handler && !reportUntilReady(work, progress, options)) {
    progress.cancel();
    work.wait();
    return {TOSPIRV_CANCELLED, "error: the compilation was cancelled\n"};
  }
  FailureOr<std::vector<std::byte>> bundle = work.get();
  if (failed(bundle))
    return {TOSPIRV_FAILED, std::move(text)};
  return {TOSPIRV_COMPILED, std::move(text), std::move(*bundle)};
}

/// Diagnostics quote the source, which may have any bytes.
static void makeUTF8String(std::string &text) {
  std::ranges::replace(text, '\0', ' ');
  if (!llvm::json::isUTF8(text))
    text = llvm::json::fixUTF8(text);
}

tospirv_compilation *tospirv_compile(const tospirv_options *options,
                                     const void *source, size_t size,
                                     const char *name) {
  try {
    auto result = std::make_unique<tospirv_compilation>();
    try {
      if (!options)
        fail("'options' is null");
      if (!source && size != 0)
        fail("'source' is null");
      if (!name)
        fail("'name' is null");
      *result = run(*options, {static_cast<const char *>(source), size}, name);
    } catch (const std::bad_alloc &) {
      throw;
    } catch (const std::exception &error) {
      result->diagnostics = tospirv::concat("error: ", error.what(), "\n");
    }
    makeUTF8String(result->diagnostics);
    return result.release();
  } catch (const std::bad_alloc &) {
    return nullptr;
  }
}

void tospirv_compilation_destroy(tospirv_compilation *compilation) {
  delete compilation;
}

tospirv_status
tospirv_compilation_status(const tospirv_compilation *compilation) {
  return compilation ? compilation->status : TOSPIRV_FAILED;
}

const char *
tospirv_compilation_diagnostics(const tospirv_compilation *compilation) {
  return compilation ? compilation->diagnostics.c_str()
                     : "error: out of memory\n";
}

const void *tospirv_compilation_bundle(const tospirv_compilation *compilation) {
  return tospirv_compilation_status(compilation) == TOSPIRV_COMPILED
             ? compilation->bundle.data()
             : nullptr;
}

size_t tospirv_compilation_bundle_size(const tospirv_compilation *compilation) {
  return compilation ? compilation->bundle.size() : 0;
}
