//===- SingleFile.cpp - A bundle in one file ------------------------------===//

#include "Bundle/SingleFile.h"
#include "Support/Error.h"
#include "Support/Files.h"

namespace fs = std::filesystem;
using namespace mlir::tospirv;

/// A single file starts with the length of its header, in this many bytes.
constexpr size_t kLengthSize = 8;

FileContents bundle::joinFiles(const std::string &manifest,
                               std::span<const File> files) {
  FileContents single;
  std::vector<std::pair<std::string, uint64_t>> sizes = {
      {kManifestFile, manifest.size()}};
  for (const File &file : files) {
    sizes.emplace_back(file.name, file.bytes.size());
    single.parts.push_back(file.bytes);
  }
  single.header = safetensors::printHeader(sizes) + manifest;
  return single;
}

safetensors::Tensors bundle::splitFile(const Contents &single) {
  if (single.size() == 0)
    fail("it is empty");
  safetensors::Tensors files =
      safetensors::parse(single, "a bundle in a single file");
  if (!files.contains(kManifestFile))
    fail("it is a safetensors file without a ", kManifestFile,
         ", such as one of weights, and not a bundle");
  return files;
}

bool bundle::startsAsSingleFile(std::string_view bytes) {
  // A header is far shorter than 4 GiB, so the upper half of its length is
  // zero. MLIR's text has no zero bytes, and its bytecode has a version there.
  constexpr size_t kHalf = kLengthSize / 2;
  return bytes.size() > kHalf &&
         bytes.substr(kHalf, kHalf).find_first_not_of('\0') ==
             std::string_view::npos;
}

bool bundle::isBundle(const std::string &path) {
  std::error_code ignored;
  if (path.ends_with(kSingleFileSuffix) ||
      fs::is_directory(toPath(path), ignored))
    return true;
  // To look into a pipe would be to take bytes from its reader.
  if (path == "-" || !fs::is_regular_file(toPath(path), ignored))
    return false;
  Result<bool> starts = capture([&] {
    std::string start(kLengthSize, '\0');
    start.resize(InputFile(toPath(path))
                     .readSome(std::as_writable_bytes(std::span(start))));
    return startsAsSingleFile(start);
  });
  return starts && *starts;
}
