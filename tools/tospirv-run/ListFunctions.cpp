//===- ListFunctions.cpp - tospirv-run --list-functions -------------------===//

#include "OpenBundle.h"
#include "Run.h"
#include "Runtime/Array.h"
#include "Support/Text.h"

#include <iostream>

using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;

static std::string formatParameter(const bundle::Parameter &parameter) {
  std::string type = formatType(parameter.shape, parameter.type);
  if (parameter.isMutable)
    return "mutable " + type;
  return parameter.isWritable ? "writable " + type : type;
}

void runtime::printFunctions(const RunOptions &options) {
  // Every variant has the same functions, so any target will do.
  OpenBundle opened(options, TargetDescription());
  for (const bundle::Function &function :
       opened.manifest.variants.front().functions)
    std::cout << function.name << "("
              << join(function.arguments, ", ", formatParameter) << ") -> ("
              << join(function.results, ", ", formatParameter) << ")\n";
}
