//===- SingleFile.h - A bundle in one file ----------------------*- C++ -*-===//
//
// A *single file* holds all the files of a bundle. It is a safetensors file,
// in which each of them is a tensor of bytes that has the file's name. So any
// one can be read without the others, and by tools that users already have.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_BUNDLE_SINGLEFILE_H
#define CONVERTTOSPIRV_LIB_BUNDLE_SINGLEFILE_H

#include "Bundle/Bundle.h"
#include "Bundle/Safetensors.h"
#include "Support/Outputs.h"

namespace mlir::tospirv::bundle {

constexpr std::string_view kSingleFileSuffix = ".tospirv";

/// Returns the single file that holds the text of a `manifest`, and `files`.
FileContents joinFiles(const std::string &manifest,
                       std::span<const File> files);

/// Returns the files that `single` holds, of which one is a manifest. Reads
/// none of them.
safetensors::Tensors splitFile(const Contents &single);

/// Whether a file that starts with `bytes` is meant as a bundle and not as
/// MLIR. It may still be cut short or damaged.
bool startsAsSingleFile(std::string_view bytes);

/// Whether `path` is meant as a bundle and not as MLIR: it is a directory, or
/// has the suffix or the start of a single file.
bool isBundle(const std::string &path);

} // namespace mlir::tospirv::bundle

#endif // CONVERTTOSPIRV_LIB_BUNDLE_SINGLEFILE_H
