//===- Batch.h - Commands that wait to be submitted -------------*- C++ -*-===//
//
// A *batch* is a list of commands that are submitted together, and the storages
// that they access. A storage need not have memory while the batch grows. Only
// when it is complete is each storage's last use known, and with it which
// storages can share memory.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_BATCH_H
#define CONVERTTOSPIRV_LIB_RUNTIME_BATCH_H

#include "Runtime/Array.h"
#include "Runtime/Vulkan/Command.h"

#include <unordered_map>

namespace mlir::tospirv::runtime {

struct Batch {
  /// Notes an access to a range of `storage`, and returns it as an operand for
  /// a command of this batch.
  vulkan::Operand addOperand(const std::shared_ptr<Storage> &storage,
                             uint64_t offset, uint64_t size, bool isWritten) {
    auto [entry, isNew] = uses.try_emplace(storage.get(), Use{storages.size()});
    if (isNew)
      storages.push_back(storage);
    if (isWritten) {
      entry->second.isWritten = true;
      storage->hostCopy.clear();
    }
    return {entry->second.index, offset, size, isWritten};
  }

  void addCopy(const std::shared_ptr<Storage> &source, uint64_t sourceOffset,
               const std::shared_ptr<Storage> &target, uint64_t targetOffset,
               uint64_t size) {
    commands.push_back({vulkan::Command::Kind::Copy,
                        {addOperand(source, sourceOffset, size, false),
                         addOperand(target, targetOffset, size, true)}});
  }

  void addZero(const std::shared_ptr<Storage> &storage, uint64_t size) {
    commands.push_back(
        {vulkan::Command::Kind::Zero, {addOperand(storage, 0, size, true)}});
  }

  /// Drops all that was added since the batch had these numbers of commands and
  /// storages. A storage that stays may still count as written.
  void truncate(size_t commandCount, size_t storageCount) {
    commands.erase(commands.begin() + ptrdiff_t(commandCount), commands.end());
    for (; storages.size() > storageCount; storages.pop_back())
      uses.erase(storages.back().get());
  }

  bool writes(const Storage &storage) const {
    auto found = uses.find(&storage);
    return found != uses.end() && found->second.isWritten;
  }

  struct Use {
    /// The storage's position in `storages`.
    size_t index;
    bool isWritten = false;
  };

  std::vector<vulkan::Command> commands;
  /// The table that operands refer to. It holds exactly one reference to each
  /// storage, which `outlivesBatch` relies on.
  std::vector<std::shared_ptr<Storage>> storages;
  std::unordered_map<const Storage *, Use> uses;
};

/// Whether anything besides a batch refers to `storage`, which must be the very
/// element of `Batch::storages` and not a copy. If nothing does, no later
/// command can name it, so it is dead after its last use in the batch.
inline bool outlivesBatch(const std::shared_ptr<Storage> &storage) {
  return storage.use_count() > 1;
}

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_LIB_RUNTIME_BATCH_H
