//===- Data.cpp - The inputs and outputs of a run -------------------------===//

#include "Data.h"
#include "Support/Error.h"
#include "Support/Files.h"
#include "Support/Outputs.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace fs = std::filesystem;
using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;
using bundle::ElementType;

/// A printed array is cut off here, so that a large one does not flood the
/// terminal.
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

/// Whether `input` looks like values without a type, such as `[1,2]` or `true`.
static bool startsWithValue(const std::string &input) {
  std::string word = input.substr(0, input.find_first_of(", "));
  return (input.find_first_of("[(+-.0123456789") == 0 &&
          input.find_first_of("/\\") == std::string::npos) ||
         std::ranges::count(
             std::array{"true", "false", "True", "False", "nan", "inf"}, word);
}

/// Whether `--input` is a path rather than an inline value. What looks like
/// neither counts as a path, so that a mistyped name gets "no such file".
static bool namesFile(const std::string &input) {
  std::error_code ignored;
  return input.ends_with(".npy") || input.ends_with(".npz") ||
         fs::exists(toPath(input), ignored) ||
         (input.find('=') == std::string::npos && !startsWithValue(input));
}

static HostArray readNpy(const std::string &path, ElementType wanted) {
  InputFile file(toPath(path));
  return withContext(path, [&] {
    return parseNpy(
        [&](std::span<std::byte> bytes) { return file.readSome(bytes); },
        wanted);
  });
}

HostArray runtime::readInput(const std::string &input,
                             const bundle::Parameter &parameter) {
  bool isFile = namesFile(input);
  HostArray array;
  if (isFile)
    array = readNpy(input, parameter.type);
  else if (input.find('=') != std::string::npos)
    array = parseInline(input);
  else
    array = parseUntyped(input, parameter);

  if (parameter.type == ElementType::Index &&
      getSignless(array.type) == ElementType::I64)
    array = array.type == ElementType::UI64
                ? convertIntegers<uint64_t, int32_t>(array, ElementType::Index)
                : convertIntegers<int64_t, int32_t>(array, ElementType::Index);
  if (getSignless(array.type) != getSignless(parameter.type))
    fail("expected ", formatType(parameter.shape, parameter.type), ", found ",
         formatType(array.shape, array.type), "; ",
         isFile
             ? concat("convert the array with ",
                      getNumpyConversion(parameter.type), " before saving it")
             : concat("write ", stringify(parameter.type),
                      " in the value, or leave its type out"));
  checkType(parameter, array.shape, array.type);
  // The two may differ in sign. A mutable argument is also an output, and
  // should then have the type that the function declares.
  array.type = parameter.type;
  return array;
}

static std::vector<std::string> append(std::span<const std::string> paths,
                                       const std::string &extraPath) {
  std::vector<std::string> all(paths.begin(), paths.end());
  if (!extraPath.empty())
    all.push_back(extraPath);
  return all;
}

void runtime::checkOutputs(std::span<const std::string> paths, size_t count,
                           const std::string &program,
                           const std::string &extraPath) {
  if (paths.size() > count)
    fail("there are ", paths.size(), " --output files, but the function's ",
         "results and mutable arguments number ", count);
  unwrap(checkReplaceable(append(paths, extraPath), program));
}

void runtime::writeOutputs(std::span<const std::string> paths,
                           std::vector<HostArray> arrays,
                           const std::string &report,
                           const std::string &extraPath,
                           std::string extraText) {
  std::vector<FileContents> contents;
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
  if (!extraPath.empty())
    contents.push_back({std::move(extraText)});
  unwrap(replaceFiles(append(paths, extraPath), contents, text + report));
}
