//===- Data.cpp - The inputs and outputs of a run -------------------------===//

#include "Data.h"
#include "Bundle/Error.h"
#include "Bundle/Files.h"
#include "Bundle/Outputs.h"

#include <cstring>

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

void runtime::checkOutputs(std::span<const std::string> paths, size_t count,
                           const std::string &program) {
  if (paths.size() > count)
    fail("there are ", paths.size(), " --output files, but the function's ",
         "results and mutable arguments number ", count);
  unwrap(checkReplaceable(paths, program));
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
  unwrap(replaceFiles(paths, contents, text + report));
}
