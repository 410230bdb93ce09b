//===- choose-variant.cpp - Which variant other devices would run ---------===//
//
// Usage: tospirv-test-choose-variant BUNDLE DEVICE.json...
//
// Prints the runtime's choice for each device, of which it needs only the
// description.
//
//===----------------------------------------------------------------------===//

#include "Bundle/Bundle.h"
#include "Runtime/Variants.h"
#include "Support/Error.h"

#include <iostream>

using namespace mlir::tospirv;

int main(int argc, char **argv) {
  for (int i = 2; i < argc; ++i) {
    Result<std::string> line = capture([&] {
      bundle::Manifest manifest = unwrap(bundle::readManifest(argv[1]));
      TargetDescription device = unwrap(lookupTarget(argv[i]));
      size_t chosen = runtime::chooseVariant(manifest, device);
      return concat(device.name, ": ", manifest.variants[chosen].target.name);
    });
    std::cout << (line ? *line : line.error()) << "\n";
  }
}
