//===- CacheFolder.h - The folder of saved pipeline caches ------*- C++ -*-===//
//
// Any number of processes may use the folder at once, with no lock. A file is
// only ever replaced whole, by renaming, and any file may vanish at any time.
//
// The user chooses the folder, so it may hold anything else too. Only names of
// the form that `getCacheFileName` gives count as the runtime's.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_CACHEFOLDER_H
#define CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_CACHEFOLDER_H

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <span>
#include <string>

namespace mlir::tospirv::vulkan {

/// The most that the runtime's files in one folder take together. That is room
/// for hundreds of models.
constexpr uint64_t kMaxCacheBytes = uint64_t(256) << 20;

std::string getCacheFileName(uint64_t key);

/// Replaces the file at `path` with `parts`, and makes its folder if that is
/// missing. Then, while the folder is over its limits, removes the file that
/// was used longest ago.
void writeCacheFile(const std::filesystem::path &path,
                    std::initializer_list<std::span<const std::byte>> parts);

/// Makes the file at `path` the last to be removed, if the folder is writable.
void markCacheFileUsed(const std::filesystem::path &path);

} // namespace mlir::tospirv::vulkan

#endif // CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_CACHEFOLDER_H
