//===- Transfers.h - Data between the host and a device ---------*- C++ -*-===//
//
// In unified memory, the host copies data itself, unless work in flight is in
// the way. Otherwise the data passes through a *staging buffer* in the host's
// memory, and the device copies it when its turn in the queue comes. There are
// a few of those, so that the host fills one while the device empties another.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_TRANSFERS_H
#define CONVERTTOSPIRV_LIB_RUNTIME_TRANSFERS_H

#include "Runtime/Batch.h"

namespace mlir::tospirv::runtime {

/// Each storage must have its memory already.
class Transfers {
public:
  /// Allocates the first staging buffer. With that, no transfer can fail
  /// because arrays have filled the memory.
  Transfers(std::shared_ptr<vulkan::Device> device,
            vulkan::Submitter &submitter);

  /// These two take effect after the work in flight, and before any that
  /// follows the next `submit`. `bytes` are not needed afterwards.
  void write(const StorageRef &storage, uint64_t offset,
             std::span<const std::byte> bytes);
  void clear(const StorageRef &storage);
  void submit();

  /// Waits until the work in flight has written `storage`, and reads it.
  void read(const StorageRef &storage, uint64_t offset,
            std::span<std::byte> bytes);

  /// Frees all staging buffers but one.
  void trim();

private:
  /// A range of the current staging buffer.
  struct Piece {
    uint64_t offset;
    std::span<std::byte> bytes;
  };

  bool isIdle(const Storage &staging) const;
  void addStagingBuffer(vulkan::Heaps heaps);
  void changeStagingBuffer();
  Piece stage(uint64_t size);

  std::shared_ptr<vulkan::Device> device;
  vulkan::Submitter &submitter;
  /// The least recently used first. The last is the current one.
  std::deque<StorageRef> stagingBuffers;
  /// The bytes of the current one that are taken.
  uint64_t used = 0;
  Batch batch{Batch::Kind::Transfers};
};

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_LIB_RUNTIME_TRANSFERS_H
