//===- Fuzzers.cpp - libFuzzer targets for the parsers --------------------===//
//
// A parser may refuse its input. What it accepts must print as text that reads
// back the same. FUZZ_TARGET names the function to run.
//
//===----------------------------------------------------------------------===//

#include "Bundle/Bundle.h"
#include "Bundle/Reader.h"
#include "Bundle/Tuning.h"
#include "HostArray.h"
#include "Runtime/KernelBinary.h"
#include "Runtime/Routine.h"
#include "Support/Error.h"
#include "Support/Files.h"

#include <algorithm>
#include <cstdlib>
#include <set>

using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;

template <typename Parse, typename Print>
static void checkRoundTrip(const std::string &text, Parse parse, Print print) {
  auto printed = capture([&] { return print(parse(text)); });
  if (printed && print(parse(*printed)) != *printed)
    abort();
}

void fuzzManifest(const std::string &text) {
  auto parse = [](const std::string &json) {
    bundle::Manifest manifest = unwrap(bundle::parseManifest(json));
    for (const bundle::Variant &variant : manifest.variants)
      for (const bundle::Function &function : variant.functions)
        Routine routine(function.body, function.arguments.size());
    return manifest;
  };
  checkRoundTrip(text, parse, bundle::printManifest);
}

void fuzzBundle(const std::string &text) {
  auto rewrite = [](const std::string &single) {
    bundle::Reader reader(asBytes(single));
    bundle::Manifest manifest = reader.readManifest();
    std::set<std::string> seen;
    std::vector<bundle::File> files;
    forEachFile(manifest, [&](const auto &entry) {
      if (seen.insert(entry.file).second)
        files.push_back({entry.file, reader.open(entry.file)});
    });
    std::vector<std::byte> bytes = unwrap(serializeBundle(manifest, files));
    return std::string(reinterpret_cast<char *>(bytes.data()), bytes.size());
  };
  checkRoundTrip(text, rewrite, std::identity());
}

void fuzzTarget(const std::string &text) {
  checkRoundTrip(
      text, [](const std::string &json) { return unwrap(parseTarget(json)); },
      printTarget);
}

void fuzzTuning(const std::string &text) {
  checkRoundTrip(
      text, [](const std::string &json) { return unwrap(parseTuning(json)); },
      printTuning);
}

void fuzzKernel(const std::string &text) {
  bundle::Kernel kernel;
  kernel.entryPoint = "main";
  (void)capture([&] { return decodeKernel(kernel, text); });
}

void fuzzNpy(const std::string &text) {
  auto parse = [](const std::string &file) {
    std::span<const std::byte> rest = asBytes(file);
    return parseNpy([&](std::span<std::byte> bytes) {
      size_t count = std::min(bytes.size(), rest.size());
      std::ranges::copy(rest.first(count), bytes.begin());
      rest = rest.subspan(count);
      return count;
    });
  };
  checkRoundTrip(text, parse, [](const HostArray &array) {
    return printNpyHeader(array).append(
        reinterpret_cast<const char *>(array.bytes.data()), array.bytes.size());
  });
}

void fuzzInline(const std::string &text) {
  // A few digits of shape ask for a gigabyte, which only slows the search.
  if (std::ranges::count_if(text.substr(0, text.find('=')),
                            [](char c) { return c >= '0' && c <= '9'; }) > 5)
    return;
  checkRoundTrip(text, parseInline, [](const HostArray &array) {
    return printInline(array, SIZE_MAX);
  });
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  FUZZ_TARGET({data, size});
  return 0;
}
