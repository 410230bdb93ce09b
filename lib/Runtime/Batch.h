//===- Batch.h - Commands that wait to be submitted -------------*- C++ -*-===//
//
// A batch names storage that need not have memory yet: only when it is complete
// are the lifetimes known by which memory is shared.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_BATCH_H
#define CONVERTTOSPIRV_LIB_RUNTIME_BATCH_H

#include "Runtime/Array.h"

#include <unordered_map>

namespace mlir::tospirv::runtime {

struct Pipeline;

/// Bytes that a command accesses.
struct Operand {
  /// An index into the batch's storages.
  size_t storage;
  uint64_t offset;
  uint64_t size;
  bool isWritten;
};

struct Command {
  enum class Kind : uint8_t {
    /// Runs `pipeline` on the operands, with `words` as push constants.
    Launch,
    /// Copies the first operand to the second.
    Copy,
    /// Stores `words` in the operand.
    Update,
    /// Stores zeros in the operand.
    Zero,
  };

  Kind kind;
  std::vector<Operand> operands = {};
  std::vector<uint32_t> words = {};
  const Pipeline *pipeline = nullptr;
  std::array<uint32_t, 3> workgroups = {};
};

struct Batch {
  Operand addOperand(const std::shared_ptr<Storage> &storage, uint64_t offset,
                     uint64_t size, bool isWritten) {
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
    commands.push_back({Command::Kind::Copy,
                        {addOperand(source, sourceOffset, size, false),
                         addOperand(target, targetOffset, size, true)}});
  }

  bool writes(const Storage &storage) const {
    auto found = uses.find(&storage);
    return found != uses.end() && found->second.isWritten;
  }

  struct Use {
    size_t index;
    bool isWritten = false;
  };

  std::vector<Command> commands;
  /// Holds one reference to each, so any other means that it outlives the
  /// batch.
  std::vector<std::shared_ptr<Storage>> storages;
  std::unordered_map<const Storage *, Use> uses;
};

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_LIB_RUNTIME_BATCH_H
