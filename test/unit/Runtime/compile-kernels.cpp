//===- compile-kernels.cpp - Compiles a bundle's kernels as a load does ---===//
//
// Usage: tospirv-test-compile-kernels BUNDLE
//
// RADV with no hardware has a real compiler and a real pipeline cache, but no
// memory, so it cannot load a program. This does the part that it can, and
// prints how many milliseconds that took.
//
//===----------------------------------------------------------------------===//

#include "Expect.h"
#include "Runtime/Compilation.h"
#include "Runtime/Pipelines.h"
#include "Runtime/Variants.h"

#include <chrono>

using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;

int main(int argc, char **argv) try {
  EXPECT(argc == 2);
  vulkan::PhysicalDevice physical = vulkan::getDevice(0);
  bundle::Reader reader(argv[1]);
  bundle::Manifest manifest = reader.readManifest();
  const bundle::Variant &variant =
      manifest.variants[chooseVariant(manifest, physical.target)];
  vulkan::Device device(std::move(physical), getNeededFeatures(variant));

  auto start = std::chrono::steady_clock::now();
  auto pipelines =
      loadPipelines(device, reader, variant, getDefaultCacheDirectory());
  Compilation(device, variant, pipelines).finish();
  std::chrono::duration<double, std::milli> time =
      std::chrono::steady_clock::now() - start;
  std::cout << time.count() << "\n";
} catch (const std::exception &error) {
  std::cerr << "error: " << error.what() << "\n";
  return 1;
}
