//===- Files.cpp - Write binaries and their index to a folder -------------===//

#include "ConvertToSPIRV/SPIRVFiles.h"

#include "Support/Outputs.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVTypes.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace mlir::tospirv;
namespace fs = llvm::sys::fs;
namespace json = llvm::json;

constexpr StringLiteral kIndexFile = "modules.json";
/// File systems allow 255 bytes in a name. This leaves room for the suffixes.
constexpr size_t kMaxStemLength = 200;

/// A module's name can be any bytes. Only letters, digits and underscores are
/// kept, so that no file leaves the folder, is hidden, or looks like an option.
static std::string getStem(StringRef name) {
  std::string stem(name.empty() ? "module" : name.take_front(kMaxStemLength));
  std::ranges::replace_if(stem, std::not_fn(llvm::isAlnum), '_');
  return stem;
}

/// Returns a file name for each binary. Where several have one stem, all but
/// the first get a number, as in `a.2.spv`; no stem has a period, so that
/// cannot be taken. Case is ignored, as some file systems do.
static std::vector<std::string> chooseFiles(ArrayRef<SPIRVBinary> binaries) {
  std::vector<std::string> files(binaries.size());
  llvm::StringMap<unsigned> counts;
  // `a_b.spv` should hold the module `a_b`, even if `a/b` comes before it.
  for (bool isExact : {true, false}) {
    for (auto [binary, file] : llvm::zip_equal(binaries, files)) {
      std::string stem = getStem(binary.name);
      if (isExact != (stem == binary.name))
        continue;
      unsigned count = ++counts[StringRef(stem).lower()];
      file = stem + (count == 1 ? "" : "." + std::to_string(count)) + ".spv";
    }
  }
  return files;
}

/// Returns a user's `bytes` as a JSON string, which must be UTF-8.
static std::string toText(StringRef bytes) {
  return json::isUTF8(bytes) ? bytes.str() : json::fixUTF8(bytes);
}

/// Returns the type that the host passes. For a pointer, what matters to the
/// host is the kind of memory.
static std::string describe(Type type) {
  auto pointer = dyn_cast<spirv::PointerType>(type);
  return pointer ? stringifyEnum(pointer.getStorageClass()).str()
                 : toText(llvm::to_string(type));
}

static json::Value describe(const SPIRVEntryPoint &entry) {
  json::Array bindings, pushConstants, arguments;
  for (const SPIRVEntryPoint::Binding &each : entry.bindings)
    bindings.push_back(
        json::Object{{"name", toText(each.name)},
                     {"set", each.set},
                     {"binding", each.binding},
                     {"storage_class", stringifyEnum(each.storageClass)},
                     {"read_only", each.isReadOnly}});
  for (const auto &[offset, type] : entry.pushConstants)
    pushConstants.push_back(
        json::Object{{"offset", offset}, {"type", describe(type)}});
  for (Type type : entry.arguments)
    arguments.push_back(describe(type));
  json::Value workgroupSize = nullptr;
  if (entry.workgroupSize)
    workgroupSize = json::Array(*entry.workgroupSize);
  return json::Object{{"name", entry.name},
                      {"workgroup_size", std::move(workgroupSize)},
                      {"subgroup_size", entry.subgroupSize},
                      {"bindings", std::move(bindings)},
                      {"push_constants", std::move(pushConstants)},
                      {"arguments", std::move(arguments)}};
}

static json::Value describe(const SPIRVBinary &binary, StringRef file) {
  spirv::VerCapExtAttr needs = binary.requirements;
  json::Array capabilities, extensions, entryPoints;
  for (spirv::Capability capability : needs.getCapabilities())
    capabilities.push_back(stringifyEnum(capability));
  for (spirv::Extension extension : needs.getExtensions())
    extensions.push_back(stringifyEnum(extension));
  for (const SPIRVEntryPoint &entry : binary.entryPoints)
    entryPoints.push_back(describe(entry));
  json::Value validatedFor = nullptr;
  if (!binary.validatedFor.empty())
    validatedFor = binary.validatedFor;
  return json::Object{
      {"name", toText(binary.name)},
      {"file", file},
      {"api", binary.isOpenCL ? "opencl" : "vulkan"},
      {"validated_for", std::move(validatedFor)},
      {"spirv_version", stringifyEnum(needs.getVersion()).ltrim('v')},
      {"capabilities", std::move(capabilities)},
      {"extensions", std::move(extensions)},
      {"entry_points", std::move(entryPoints)}};
}

LogicalResult tospirv::writeSPIRVFiles(Operation *op, StringRef directory,
                                       const SPIRVFileOptions &options) {
  FailureOr<std::vector<SPIRVBinary>> binaries =
      serializeSPIRVModules(op, options);
  if (failed(binaries))
    return failure();

  std::vector<std::string> files = chooseFiles(*binaries), paths;
  std::vector<FileContents> contents;
  json::Array modules;
  for (auto [binary, file] : llvm::zip_equal(*binaries, files)) {
    paths.push_back((directory + "/" + file).str());
    contents.push_back(
        {.header = {}, .bytes = std::as_bytes(std::span(binary.words))});
    modules.push_back(describe(binary, file));
  }
  json::Value index = json::Object{{"modules", std::move(modules)}};
  paths.push_back((directory + "/" + kIndexFile).str());
  contents.push_back({.header = llvm::formatv("{0:2}\n", index)});

  Location nowhere = UnknownLoc::get(op->getContext());
  bool isNew = !fs::exists(directory);
  if (std::error_code error = fs::create_directories(
          directory, /*IgnoreExisting=*/true, fs::all_all))
    return emitError(nowhere) << "cannot create the directory '" << directory
                              << "': " << error.message();
  Result<> written = checkReplaceable(paths, /*program=*/{});
  if (written)
    written = replaceFiles(paths, contents);
  if (written)
    return success();
  if (isNew)
    std::ignore = fs::remove(directory);
  return emitError(nowhere, written.error());
}
