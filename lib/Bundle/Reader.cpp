//===- Reader.cpp - A bundle's files, wherever they are -------------------===//

#include "Bundle/Reader.h"
#include "Bundle/Bundle.h"
#include "Support/Error.h"

using namespace mlir::tospirv;
using namespace mlir::tospirv::bundle;

Reader::Reader(const std::filesystem::path &path)
    : directory(path), lock(path, DirectoryLock::Read) {}

Manifest Reader::readManifest() const {
  return unwrap(bundle::readManifest(toUTF8(directory)));
}

Contents Reader::open(const std::string &name) const {
  return Contents::open(describe(name));
}

std::string Reader::describe(const std::string &name) const {
  return toUTF8(directory / toPath(name));
}
