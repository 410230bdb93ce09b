//===- Data.cpp - The inputs and outputs of a run -------------------------===//

#include "Data.h"
#include "Bundle/Error.h"
#include "Bundle/Files.h"

#include <cstring>
#include <iostream>
#include <list>
#include <set>

namespace fs = std::filesystem;
using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;
using bundle::ElementType;

constexpr size_t kMaxPrintedElements = 1024;

template <typename From, typename To>
static HostArray convertIntegers(const HostArray &array, ElementType type) {
  size_t count = array.bytes.size() / sizeof(From);
  HostArray result{type, array.shape,
                   std::vector<std::byte>(count * sizeof(To))};
  for (size_t i = 0; i < count; ++i) {
    From value = 0;
    memcpy(&value, &array.bytes[i * sizeof(From)], sizeof(From));
    if (!std::in_range<To>(value))
      fail("the index ", value, " does not fit in 32 bits");
    To converted = To(value);
    memcpy(&result.bytes[i * sizeof(To)], &converted, sizeof(To));
  }
  return result;
}

static HostArray readArray(const std::string &input) {
  std::error_code ignored;
  if (input.find('=') != std::string::npos && !input.ends_with(".npy") &&
      !fs::exists(input, ignored))
    return parseInline(input);
  InputFile file(input);
  return withContext(input, [&] {
    return parseNpy(
        [&](std::span<std::byte> bytes) { return file.readSome(bytes); });
  });
}

HostArray runtime::readInput(const std::string &input,
                             const bundle::Parameter &parameter) {
  HostArray array = readArray(input);
  if (parameter.type == ElementType::Index && array.type == ElementType::I64)
    array = convertIntegers<int64_t, int32_t>(array, ElementType::Index);
  checkType(parameter, array.shape, array.type);
  return array;
}

/// It may be a file, which others write to as well.
static bool isStandardOutput(const fs::path &path) {
  std::error_code ignored;
  return fs::equivalent(path, "/dev/stdout", ignored);
}

/// A device or a pipe, such as /dev/null, is written to and never replaced.
static bool isStream(const fs::path &path) {
  std::error_code ignored;
  return fs::is_other(path, ignored) || isStandardOutput(path);
}

static fs::path resolve(const fs::path &path) {
  std::error_code error;
  fs::path resolved = fs::weakly_canonical(fs::current_path() / path, error);
  if (error)
    fail("cannot write '", path.string(), "': ", error.message());
  // A link whose target does not exist yet is left over.
  if (fs::is_symlink(resolved))
    return resolve(resolved.parent_path() / fs::read_symlink(resolved));
  return resolved;
}

void runtime::checkOutputs(std::span<const std::string> paths, size_t count,
                           const std::string &program) {
  if (paths.size() > count)
    fail("there are ", paths.size(), " --output files, but the function's ",
         "results and mutable arguments number ", count);
  std::set<fs::path> seen;
  for (const std::string &path : paths) {
    if (isStream(path))
      continue;
    fs::path resolved = resolve(path);
    if (fs::is_directory(resolved))
      fail("cannot write '", path, "': it is a directory");
    if (!fs::is_directory(resolved.parent_path()))
      fail("cannot write '", path, "': its directory does not exist");
    if (resolved == resolve(program))
      fail("cannot write '", path, "': it is the program");
    if (!seen.insert(resolved).second)
      fail("two outputs are both '", path, "'");
  }
}

void runtime::replaceFiles(std::span<const std::string> paths,
                           std::span<const Contents> contents,
                           const std::string &text) {
  std::list<TemporaryDirectory> directories;
  std::vector<std::pair<fs::path, fs::path>> renames;
  for (size_t i = 0; i < paths.size(); ++i) {
    const auto &[header, bytes] = contents[i];
    if (isStandardOutput(paths[i])) {
      std::cout << header
                << std::string_view(
                       reinterpret_cast<const char *>(bytes.data()),
                       bytes.size());
      continue;
    }
    fs::path staged = paths[i];
    if (!isStream(staged)) {
      fs::path path = resolve(staged);
      directories.emplace_back(path.parent_path() / ".tospirv-");
      staged = directories.back().getPath() / path.filename();
      renames.emplace_back(staged, path);
    }
    writeFile(staged, {asBytes(header), bytes});
  }
  if (!(std::cout << text).flush())
    fail("cannot write to standard output");
  for (const auto &[staged, path] : renames) {
    if (fs::exists(path))
      fs::permissions(staged, fs::status(path).permissions());
    fs::rename(staged, path);
  }
}

void runtime::writeOutputs(std::span<const std::string> paths,
                           std::vector<HostArray> arrays,
                           const std::string &report) {
  std::vector<Contents> contents;
  std::string text;
  for (HostArray &array : arrays) {
    if (contents.size() == paths.size()) {
      text += printInline(array, kMaxPrintedElements) + "\n";
      continue;
    }
    if (array.type == ElementType::Index)
      array = convertIntegers<int32_t, int64_t>(array, ElementType::I64);
    contents.push_back({printNpyHeader(array), array.bytes});
  }
  replaceFiles(paths, contents, text + report);
}
