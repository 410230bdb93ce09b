//===- compiler-c-api.cpp - Tests of the compiler's C API -----------------===//
//
// Given one file of source, this runs its tests on that. Given more arguments,
// it stands in for tospirv-compile, so that the two can be compared.
//
//===----------------------------------------------------------------------===//

#include "ConvertToSPIRV/CompilerC.h"
#include "Expect.h"
#include "Support/Files.h"

#include <malloc.h>
#include <pthread.h>
#include <thread>
#include <vector>

using namespace mlir::tospirv;

namespace {
struct Outcome {
  tospirv_status status;
  std::string diagnostics, bundle;
};

using Options = std::unique_ptr<tospirv_options, void (*)(tospirv_options *)>;
using Pairs = std::vector<std::pair<const char *, const char *>>;
} // namespace

static Options makeOptions(const Pairs &pairs = {}) {
  Options options(tospirv_options_create(), tospirv_options_destroy);
  for (auto [name, value] : pairs)
    tospirv_options_add(options.get(), name, value);
  return options;
}

static Outcome take(tospirv_compilation *result) {
  Outcome outcome{tospirv_compilation_status(result),
                  tospirv_compilation_diagnostics(result), ""};
  auto *bytes = static_cast<const char *>(tospirv_compilation_bundle(result));
  size_t size = tospirv_compilation_bundle_size(result);
  EXPECT((outcome.status == TOSPIRV_COMPILED) == (bytes != nullptr));
  EXPECT((bytes != nullptr) == (size != 0));
  outcome.bundle.assign(bytes, bytes + size);
  tospirv_compilation_destroy(result);
  return outcome;
}

/// The source is at an odd address, and no zero follows it.
static Outcome compile(const Options &options, const std::string &source,
                       const char *name = "text.mlir") {
  std::string padded = "(" + source + "(";
  return take(
      tospirv_compile(options.get(), padded.data() + 1, source.size(), name));
}

static void expectFailure(const Outcome &outcome, const char *part, int line) {
  expect(outcome.status == TOSPIRV_FAILED, "it did not fail", line);
  expectText(outcome.diagnostics, part, line);
}

#define FAILS(part, ...) expectFailure(__VA_ARGS__, part, __LINE__)

static void testMistakes(const std::string &source) {
  auto with = [&](const Pairs &pairs) {
    return compile(makeOptions(pairs), source);
  };
  FAILS("error: there is no option '--g'; the options are demote-f64, ",
        with({{"--g", nullptr}, {"target", nullptr}}));
  FAILS("the option 'g': it takes no value", with({{"g", "false"}}));
  FAILS("the option 'target': it needs a value", with({{"target", nullptr}}));
  for (const char *value : {"-1", "1x", "", "4294967296"})
    FAILS("it needs an integer", with({{"strategy-rank", value}}));
  FAILS("the name of an option is null", with({{nullptr, nullptr}}));
  FAILS("the target's JSON: not valid JSON", with({{"target", "{"}}));

  Options options = makeOptions();
  FAILS("'options' is null", take(tospirv_compile(nullptr, "", 0, "")));
  FAILS("'source' is null",
        take(tospirv_compile(options.get(), nullptr, 1, "")));
  FAILS("'name' is null", take(tospirv_compile(options.get(), "", 0, nullptr)));
  FAILS("nothing to compile",
        take(tospirv_compile(options.get(), nullptr, 0, "")));
  FAILS("out of memory", take(nullptr));
  FAILS("looks like a bundle", compile(options, with({}).bundle));
  // The line is quoted whole, as UTF-8.
  FAILS("\n)\xEF\xBF\xBD end\n",
        compile(options, std::string(")\xff\0end", 6)));
}

/// Source at the limit of nesting compiles on a thread with little stack.
static void testSmallStack() {
  auto body = [](void *) -> void * {
    std::string source = "func.func @main(%x: f32) -> f32 {", end;
    for (int level = 0; level < 98; ++level) {
      source += "scf.execute_region {";
      end += "scf.yield }";
    }
    source += end + "return %x : f32 }";
    Outcome outcome = compile(makeOptions(), source);
    expect(outcome.status == TOSPIRV_COMPILED, outcome.diagnostics, __LINE__);
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  EXPECT(pthread_attr_setstacksize(&attributes, size_t(128) << 10) == 0);
  pthread_t thread;
  EXPECT(pthread_create(&thread, &attributes, body, nullptr) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

namespace {
/// Cancels once `wanted` kernels have been found.
struct Canceller {
  static int handle(void *context, const char *step, size_t finished,
                    size_t kernels) {
    auto &self = *static_cast<Canceller *>(context);
    EXPECT(std::this_thread::get_id() == self.caller && !self.hasCancelled);
    EXPECT(*step && finished <= kernels);
    ++self.calls;
    return self.hasCancelled = kernels >= self.wanted;
  }

  size_t wanted, calls = 0;
  bool hasCancelled = false;
  std::thread::id caller = std::this_thread::get_id();
};
} // namespace

static Outcome compile(Canceller &canceller, const std::string &source,
                       const char *target) {
  Options options = makeOptions({{"target", target}});
  tospirv_options_set_progress_handler(options.get(), Canceller::handle,
                                       &canceller);
  return compile(options, source);
}

static void testProgress(const std::string &source) {
  Canceller patient{SIZE_MAX};
  EXPECT(compile(patient, source, "vulkan-minimal").status == TOSPIRV_COMPILED);
  EXPECT(patient.calls > 0);

  // These products take many seconds, unless they are cancelled.
  std::string slow;
  for (int size = 100; size < 130; ++size) {
    std::string number = std::to_string(size);
    std::string type = "tensor<" + number + "x" + number + "xf32>";
    slow += "func.func @f" + number + "(%x: " + type + ") -> " + type +
            " { %y = linalg.matmul ins(%x, %x : " + type + ", " + type +
            ") outs(%x : " + type + ") -> " + type + " return %y : " + type +
            " }\n";
  }
  for (size_t wanted : {0, 1}) {
    Canceller canceller{wanted};
    Outcome outcome = compile(canceller, slow, "vulkan-portable");
    EXPECT(outcome.status == TOSPIRV_CANCELLED);
    EXPECT(outcome.diagnostics == "error: the compilation was cancelled\n");
  }
}

/// Threads share the options, and each gets its own bundle or error.
static void testThreads(const std::string &source) {
  Options options = makeOptions();
  std::string expected = compile(options, source).bundle;
  std::vector<std::jthread> threads;
  for (const char *name : {"a.mlir", "b.mlir", "c.mlir", "d.mlir"})
    threads.emplace_back([&, name] {
      EXPECT(compile(options, source).bundle == expected);
      std::string text = compile(options, ")", name).diagnostics;
      EXPECT(text.starts_with(name) &&
             text.find("error") == text.rfind("error"));
    });
  threads.clear();
}

static void testLeaks(const std::string &source) {
  auto measure = [&](int rounds) {
    for (int round = 0; round < rounds; ++round) {
      EXPECT(compile(makeOptions(), source).status == TOSPIRV_COMPILED);
      EXPECT(compile(makeOptions(), source + ")").status == TOSPIRV_FAILED);
      Canceller canceller{0};
      compile(canceller, source, "vulkan-minimal");
    }
    struct mallinfo2 heap = mallinfo2();
    return int64_t(heap.uordblks + heap.hblkhd);
  };
  // The C library keeps a few kilobytes for each thread that has ended.
  constexpr int64_t kSlack = 32 << 10;
  int64_t before = measure(1), growth = measure(8) - before;
  expect(growth < kSlack, std::to_string(growth) + " bytes leaked", __LINE__);
}

/// Acts as `tospirv-compile SOURCE -o OUTPUT --NAME[=VALUE]...`, but prints to
/// standard output.
static int compileFile(std::span<char *> arguments) {
  Options options = makeOptions();
  for (std::string flag : arguments.subspan(2)) {
    size_t end = flag.find('=');
    tospirv_options_add(options.get(), flag.substr(0, end).substr(2).c_str(),
                        end == std::string::npos ? nullptr : &flag[end + 1]);
  }
  Outcome outcome =
      compile(options, readFile(arguments[0], SIZE_MAX), arguments[0]);
  std::cout << outcome.diagnostics;
  if (outcome.status != TOSPIRV_COMPILED)
    return 1;
  writeFile(arguments[1], {asBytes(outcome.bundle)});
  return 0;
}

int main(int argc, char **argv) {
  EXPECT(argc >= 2);
  if (argc > 2)
    return compileFile({argv + 1, argv + argc});
  std::string source = readFile(argv[1], SIZE_MAX);
  testMistakes(source);
  testSmallStack();
  testProgress(source);
  testThreads(source);
  testLeaks(source);
  std::cout << "tospirv-compile " << tospirv_compiler_version() << "\n";
}
