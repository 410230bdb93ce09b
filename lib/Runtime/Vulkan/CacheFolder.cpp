//===- CacheFolder.cpp - The folder of saved pipeline caches --------------===//

#include "Runtime/Vulkan/CacheFolder.h"
#include "Support/Files.h"

#include <algorithm>
#include <cinttypes>
#include <optional>
#include <vector>

namespace fs = std::filesystem;
using namespace mlir::tospirv;
using namespace mlir::tospirv::vulkan;

/// Each write lists the folder, which takes a few milliseconds at this many.
constexpr size_t kMaxCacheFiles = 1000;

constexpr int kKeyDigits = 16;
constexpr std::string_view kExtension = ".tospirv-cache";
/// A file is written in a *draft* directory beside it, whose name is that of
/// the file, this, and some random letters.
constexpr std::string_view kDraftMark = ".draft-";

std::string vulkan::getCacheFileName(uint64_t key) {
  // A stream would follow the application's locale, which may group digits.
  char digits[kKeyDigits + 1];
  snprintf(digits, sizeof(digits), "%0*" PRIx64, kKeyDigits, key);
  return digits + std::string(kExtension);
}

/// If `name` starts with that of a cache file, returns the rest of it.
static std::optional<std::string_view> getSuffix(std::string_view name) {
  if (name.find_first_not_of("0123456789abcdef") != kKeyDigits ||
      !name.substr(kKeyDigits).starts_with(kExtension))
    return std::nullopt;
  return name.substr(kKeyDigits + kExtension.size());
}

/// Removes abandoned drafts, and the files that are past the limits. The clock
/// may have been set back, so the file `newest` is kept whatever its time.
static void trim(const fs::path &folder, const fs::path &newest) {
  struct File {
    fs::path path;
    fs::file_time_type used;
    uint64_t size;
  };
  std::vector<File> files;
  std::error_code error;
  for (const fs::directory_entry &entry : fs::directory_iterator(folder)) {
    std::string name = toUTF8(entry.path().filename());
    std::optional<std::string_view> suffix = getSuffix(name);
    if (!suffix)
      continue;
    fs::file_time_type used = entry.last_write_time(error);
    if (error)
      continue;
    if (suffix->starts_with(kDraftMark)) {
      TemporaryDirectory::removeIfAbandoned(entry.path());
    } else if (suffix->empty()) {
      uint64_t size = entry.file_size(error);
      if (entry.path().filename() == newest)
        used = fs::file_time_type::max();
      if (!error)
        files.push_back({entry.path(), used, size});
    }
  }
  std::ranges::sort(files, std::greater(), &File::used);
  uint64_t bytes = 0;
  for (size_t i = 0; i < files.size(); ++i) {
    bytes += files[i].size;
    if (i >= kMaxCacheFiles || bytes > kMaxCacheBytes)
      fs::remove(files[i].path, error);
  }
}

// `replaceFiles` is for the outputs that a user names. It would write through a
// link or into a pipe.
void vulkan::writeCacheFile(
    const fs::path &path,
    std::initializer_list<std::span<const std::byte>> parts) {
  fs::create_directories(path.parent_path());
  TemporaryDirectory draft(fs::path(path) += kDraftMark);
  writeFile(draft.getPath() / "data", parts);
  os::replace(draft.getPath() / "data", path);
  trim(path.parent_path(), path.filename());
}

// Many systems do not record when a file is read, so the time of its last
// change stands for that of its last use.
void vulkan::markCacheFileUsed(const fs::path &path) {
  std::error_code ignored;
  fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
}
