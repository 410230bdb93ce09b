//===- bundle-writer.cpp - Tests of writing bundles -----------------------===//

#include "Bundle/Bundle.h"
#include "Expect.h"
#include "Support/Files.h"

#include <algorithm>
#include <csignal>
#include <set>
#include <sys/resource.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace fs = std::filesystem;
using namespace mlir::tospirv;

using Names = std::set<std::string>;

static std::string contentsOf(const fs::path &path) {
  return readFile(path, SIZE_MAX);
}

static Names list(const fs::path &directory) {
  Names names;
  for (const auto &entry : fs::directory_iterator(directory))
    names.insert(entry.path().filename());
  return names;
}

/// Writes a bundle whose constants have these names and each `contents`, and
/// returns the error.
static std::string writeConstants(const char *directory, const Names &names,
                                  const std::string &contents) {
  bundle::Manifest manifest;
  manifest.variants.emplace_back();
  std::vector<bundle::File> files;
  for (const std::string &name : names) {
    manifest.constants.push_back({name, contents.size()});
    files.push_back({name, asBytes(contents)});
  }
  Result<> result = writeBundle(directory, manifest, files);
  return result ? "" : result.error();
}

/// Checks that the bundle is whole, and returns what each constant holds.
static std::string readConstants(const fs::path &directory) {
  Result<bundle::Manifest> manifest = bundle::readManifest(directory);
  EXPECT(manifest);
  std::set<std::string> contents;
  for (const bundle::Constant &constant : manifest->constants)
    contents.insert(contentsOf(directory / constant.file));
  EXPECT(contents.size() == 1);
  return *contents.begin();
}

static void testReplacing() {
  EXPECT(writeConstants("new/b/", {"x", "y"}, "one").empty());
  EXPECT(list("new") == Names{"b"});
  writeFile("new/b/notes", {asBytes("mine")});
  EXPECT(writeConstants("new/b", {"y", "z"}, "two").empty());
  EXPECT(list("new/b") == Names{"manifest.json", "notes", "y", "z"});
  EXPECT(readConstants("new/b") == "two");

  expectText(writeConstants("new/b", {"notes"}, ""),
             "'notes' that is not part of", __LINE__);
  expectText(writeConstants("new/b/notes", {"x"}, ""), "is not a directory",
             __LINE__);
  expectText(writeConstants("new/b", {"a/x"}, ""), "not a plain file name",
             __LINE__);
  EXPECT(contentsOf("new/b/notes") == "mine");
  writeFile("new/manifest.json", {asBytes("{}")});
  expectText(writeConstants("new", {"x"}, ""), "not a valid bundle's",
             __LINE__);

  EXPECT(writeConstants("fresh", {"y", "z"}, "two").empty());
  EXPECT(contentsOf("fresh/manifest.json") ==
         contentsOf("new/b/manifest.json"));
}

static void testFullDisk() {
  EXPECT(writeConstants("full", {"x"}, "one").empty());
  signal(SIGXFSZ, SIG_IGN);
  rlimit original{};
  getrlimit(RLIMIT_FSIZE, &original);
  rlimit small{4096, original.rlim_max};
  setrlimit(RLIMIT_FSIZE, &small);
  std::string replacing = writeConstants("full", {"x"}, std::string(5000, 'x'));
  std::string creating =
      writeConstants("absent", {"x"}, std::string(5000, 'x'));
  setrlimit(RLIMIT_FSIZE, &original);
  expectText(replacing, "File too large", __LINE__);
  expectText(creating, "File too large", __LINE__);
  EXPECT(readConstants("full") == "one" && !fs::exists("absent"));
  EXPECT(list("full") == Names{"manifest.json", "x"});
}

/// Bundles alternate between two sets of names, so each has files to remove.
static std::string writeNumbered(const char *directory, unsigned number) {
  return writeConstants(directory,
                        number % 2 ? Names{"a", "b", "c"} : Names{"c", "d"},
                        std::to_string(number));
}

static void testKills() {
  for (unsigned round = 0; round < 100; ++round) {
    std::string error = writeNumbered("killed", 0);
    expect(error.empty(), error, __LINE__);
    EXPECT(list("killed") == Names{"c", "d", "manifest.json"});
    pid_t child = fork();
    EXPECT(child >= 0);
    if (child == 0)
      for (unsigned i = 0;; ++i)
        writeNumbered("killed", i);
    usleep(500 + 37 * round);
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
    readConstants("killed");
  }
}

static void testTwoWriters() {
  auto write = [] {
    for (unsigned i = 0; i < 50; ++i)
      EXPECT(writeNumbered("shared", i).empty());
  };
  std::thread other(write);
  write();
  other.join();
  EXPECT(list("shared") == Names{"a", "b", "c", "manifest.json"});
}

static void testRoundTrip() {
  bundle::Kernel kernel;
  kernel.name = "a \"b\"\n\\ é";
  kernel.file = "k.spv";
  kernel.bindings = {{bundle::Access::Read, 256, 0}, {}};
  bundle::Manifest manifest;
  manifest.variants.emplace_back().kernels = {kernel};
  const std::string code = "abc";
  EXPECT(writeBundle("trip", manifest,
                     std::array{bundle::File{"k.spv", asBytes(code)}}));
  Result<bundle::Manifest> loaded = bundle::readManifest("trip");
  EXPECT(loaded);
  const bundle::Kernel &same = loaded->variants[0].kernels[0];
  EXPECT(same.name == kernel.name);
  EXPECT(same.bindings[0].size == 0U && !same.bindings[1].size);
  // The published XXH32 value for "abc".
  EXPECT(same.checksum == 0x32d153ff);

  // The manifest's checksum is of its contents, not of their layout.
  std::string json = contentsOf("trip/manifest.json");
  std::ranges::replace(json, '\n', '\t');
  EXPECT(bundle::parseManifest(json));
  json.replace(json.find("256"), 3, "512");
  expectText(bundle::parseManifest(json).error(), "it is damaged", __LINE__);
}

static void testTargetLookup() {
  writeFile("t.json", {asBytes(R"({"limits": {"storage_buffers": 8}})")});
  TargetDescription expected = *lookupTarget("vulkan-minimal");
  expected.name = "t";
  expected.limits.storageBuffers = 8;
  EXPECT(printTarget(*lookupTarget("t.json")) == printTarget(expected));
  expectText(lookupTarget("t").error(), "presets: vulkan-minimal", __LINE__);
  expectText(lookupTarget("u.json").error(), "cannot read 'u.json'", __LINE__);
  expectText(lookupTarget("/dev/zero").error(), "over the limit", __LINE__);
}

int main(int argc, char **argv) {
  EXPECT(argc == 2 && fs::create_directories(argv[1]));
  fs::current_path(argv[1]);
  testReplacing();
  testFullDisk();
  testKills();
  testTwoWriters();
  testRoundTrip();
  testTargetLookup();
}
