//===- Batch.h - Commands that wait to be submitted -------------*- C++ -*-===//
//
// A *batch* is a list of commands that are submitted together, and the storages
// that they access. A storage need not have memory while the batch grows. Only
// when it is complete is each storage's last use known, and with it which
// storages can share memory.
//
// A batch does not keep its storages alive. One that is gone by the time the
// batch is complete can be named by no later command, so it is dead after its
// last use here.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_BATCH_H
#define CONVERTTOSPIRV_LIB_RUNTIME_BATCH_H

#include "Runtime/Array.h"
#include "Runtime/Memory.h"
#include "Runtime/Vulkan/Submitter.h"

namespace mlir::tospirv::runtime {

struct Batch {
  /// A storage that the commands access.
  struct Entry {
    bool outlivesBatch() const { return !storage.expired(); }

    std::weak_ptr<Storage> storage;
    uint64_t size;
    /// The storage's own memory. Holding it keeps the pool from giving it to
    /// another array of this batch, when the storage is gone.
    std::shared_ptr<Memory> memory;
    /// Whether the storage had no memory before this batch.
    bool isNew;
    bool isWritten = false;
  };

  /// A device has one batch of each kind at a time. That of a call may be
  /// large, so each storage remembers its entry there. The other is searched.
  enum class Kind : bool { Call, Transfers };

  explicit Batch(Kind kind) : kind(kind) {}

  /// Notes an access to a range of `storage`, and returns it as an operand for
  /// a command of this batch.
  vulkan::Operand addOperand(const StorageRef &storage, uint64_t offset,
                             uint64_t size, bool isWritten);
  void addCopy(const StorageRef &source, uint64_t sourceOffset,
               const StorageRef &target, uint64_t targetOffset, uint64_t size);
  void addZero(const StorageRef &storage, uint64_t size);

  /// Drops all that was added since the batch had these numbers of commands and
  /// entries. A storage that stays may still count as written.
  void truncate(size_t commandCount, size_t entryCount);

  /// Returns the batch, and leaves an empty one.
  Batch take();

  bool writes(const StorageRef &storage) const;

  /// Submits the commands, with each entry at its place. The submissions own
  /// the buffers of those, and `code`, which has the pipelines. See
  /// `Submitter::submit` for the rest.
  void submit(vulkan::Submitter &submitter,
              std::span<const vulkan::BufferOffset> places,
              std::shared_ptr<const void> code,
              vulkan::SubmissionCounts &counts,
              std::vector<uint64_t> *ticks = nullptr) const;

  std::vector<vulkan::Command> commands;
  /// The table that operands refer to.
  std::vector<Entry> entries;

private:
  size_t find(const StorageRef &storage) const;

  Kind kind;
  /// Whether the application has a buffer that the commands access. Its own
  /// next submission may then rely on them, so they cannot be held back.
  bool isExposed = false;
};

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_LIB_RUNTIME_BATCH_H
