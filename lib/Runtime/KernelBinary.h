//===- KernelBinary.h - Checks on a kernel's SPIR-V -------------*- C++ -*-===//
//
// A driver may crash on invalid SPIR-V. The compiler has validated each kernel,
// and the runtime does not link a validator, so these checks look only for what
// may have happened since: a file that is damaged, cut short, or not the one
// that the manifest describes.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_KERNELBINARY_H
#define CONVERTTOSPIRV_LIB_RUNTIME_KERNELBINARY_H

#include "Bundle/Manifest.h"

namespace mlir::tospirv::runtime {

struct KernelBinary {
  std::vector<uint32_t> words;
  uint32_t checksum;
  /// Whether the kernel can see how many workgroups its launch has.
  bool readsWorkgroupCount;
  bool hasLoop;
};

/// Fails if `bytes` cannot be `kernel`'s binary.
KernelBinary decodeKernel(const bundle::Kernel &kernel,
                          const std::string &bytes);

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_LIB_RUNTIME_KERNELBINARY_H
