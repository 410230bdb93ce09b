//===- Checksum.h - The hash that shows damage to a file --------*- C++ -*-===//
//
// It detects accidents, such as a copy that was cut short. It is no defence
// against someone who changes a file on purpose.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_SUPPORT_CHECKSUM_H
#define CONVERTTOSPIRV_LIB_SUPPORT_CHECKSUM_H

#include <cstdint>
#include <span>

#define XXH_INLINE_ALL
#define XXH_NO_XXH3
#include <xxhash.h>

namespace mlir::tospirv {

/// XXH32 with the seed 0, of all the bytes added so far. The choice of hash is
/// part of the bundle format.
class Checksum {
public:
  Checksum() { XXH32_reset(&state, 0); }

  Checksum &add(std::span<const std::byte> bytes) {
    XXH32_update(&state, bytes.data(), bytes.size());
    return *this;
  }
  uint32_t get() const { return XXH32_digest(&state); }

private:
  XXH32_state_t state;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_SUPPORT_CHECKSUM_H
