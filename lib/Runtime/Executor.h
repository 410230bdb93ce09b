//===- Executor.h - Deferred execution on a device --------------*- C++ -*-===//
//
// Collects commands until their effects are needed, then gives their arrays
// memory and submits them.
//
// Arrays live in device-local memory, and all data to and from the host goes
// through a staging buffer. So the path that a discrete GPU needs is the one
// that every test takes.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_EXECUTOR_H
#define CONVERTTOSPIRV_LIB_RUNTIME_EXECUTOR_H

#include "Runtime/Heap.h"
#include "Runtime/Vulkan/Recording.h"

#include <functional>
#include <list>

namespace mlir::tospirv::runtime {

struct KernelProfile {
  uint64_t launches = 0;
  double milliseconds = 0;
};

/// Counts of the work that calls have caused.
struct Statistics {
  uint64_t launches = 0;
  uint64_t barriers = 0;
  uint64_t submissions = 0;
  /// The submissions that could not reuse a command buffer.
  uint64_t recordings = 0;
  /// By kernel name, while profiling.
  std::map<std::string, KernelProfile> kernels;
};

class Executor {
public:
  using StorageRef = std::shared_ptr<Storage>;

  explicit Executor(std::shared_ptr<Device> device);

  const std::shared_ptr<Device> &getDevice() const { return device; }
  uint64_t getLargestLiveSet() const { return heap.getLargestLiveSet(); }
  Statistics takeStatistics() { return std::exchange(statistics, {}); }
  void enableProfiling();

  //===--------------------------------------------------------------------===//
  // Immediate: no pending command may use the storage.
  //===--------------------------------------------------------------------===//

  /// Returns an array with a buffer of its own and undefined contents.
  TypedArray createArray(bundle::ElementType type, Shape shape);

  /// Fills `storage` with the consecutive pieces that `produce` writes.
  void upload(const StorageRef &storage,
              const std::function<void(std::span<std::byte>)> &produce);
  void upload(const StorageRef &storage, std::span<const std::byte> bytes);
  void download(const StorageRef &storage, uint64_t offset,
                std::span<std::byte> bytes);

  //===--------------------------------------------------------------------===//
  // Deferred
  //===--------------------------------------------------------------------===//

  /// Each binding starts at its entry of `offsets`.
  void launch(const Pipeline &pipeline, std::array<uint32_t, 3> workgroups,
              std::span<const StorageRef> bindings,
              std::span<const uint64_t> offsets,
              std::vector<uint32_t> pushConstants);
  void copy(const StorageRef &source, uint64_t sourceOffset,
            const StorageRef &target, uint64_t targetOffset, uint64_t size);
  /// Returns new storage that holds `bytes`.
  StorageRef write(std::span<const std::byte> bytes);
  /// Makes sure that `storage` has memory after the next flush.
  void materialize(const StorageRef &storage);

  /// Fills a few `bytes` from `storage`, flushing only if that changes them.
  void read(const StorageRef &storage, uint64_t offset,
            std::span<std::byte> bytes);
  /// Runs the pending commands, and fails if a kernel's assertion does.
  void flush();
  /// Drops the pending commands.
  void discard();

private:
  /// What is kept of a batch, in case the same one comes again.
  struct Replay {
    std::vector<uint64_t> key;
    std::vector<Placement> placements;
    Recording recording;
  };

  void flushIfFull();
  void copyNow(const StorageRef &source, uint64_t sourceOffset,
               const StorageRef &target, uint64_t targetOffset, uint64_t size);
  std::vector<uint64_t> getKey();
  const Recording &prepare();
  void count(const Recording &recording);
  void addStatusCommands();
  void checkStatus() const;

  std::shared_ptr<Device> device;
  StorageRef staging;
  Heap heap;
  /// Most recently used first.
  std::list<Replay> replays;

  Batch batch;
  /// A slot for each pending launch of a kernel that has assertions.
  StorageRef status;
  std::vector<const bundle::Kernel *> assertingKernels;

  Statistics statistics;
  bool isProfiling = false;
};

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_LIB_RUNTIME_EXECUTOR_H
