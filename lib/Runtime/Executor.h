//===- Executor.h - Deferred execution on a device --------------*- C++ -*-===//
//
// The interpreter asks for launches and copies one at a time, but submitting
// each by itself would be slow, and would hide which arrays can share memory.
// So the executor collects them in a batch until their effects are needed. It
// then *flushes*: it has the heap give the batch's arrays memory, records a
// command buffer, submits that and waits.
//
// Calling a function again usually gives the same batches. So the memory plans
// and command buffers of recent batches are kept, and *replayed*.
//
// Arrays are in device-local memory, which on a discrete GPU the host may be
// unable to reach. All data to and from the host therefore goes through a
// staging buffer. That is so on every device, so that the tests take the path
// that such a GPU needs.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_EXECUTOR_H
#define CONVERTTOSPIRV_LIB_RUNTIME_EXECUTOR_H

#include "Runtime/Heap.h"
#include "Runtime/Timeline.h"
#include "Runtime/Vulkan/Recording.h"

#include <functional>
#include <list>
#include <stdexcept>

namespace mlir::tospirv::runtime {

/// The launches of one kernel, and their time together.
struct KernelProfile {
  uint64_t launches = 0;
  double milliseconds = 0;
};

/// Counts of the work that calls have caused.
struct Statistics {
  uint64_t launches = 0;
  uint64_t barriers = 0;
  uint64_t submissions = 0;
  /// A submission with much work has several.
  uint64_t commandBuffers = 0;
  /// The submissions that were no replay, and so had to be recorded.
  uint64_t recordings = 0;
  /// By kernel name, while profiling.
  std::map<std::string, KernelProfile> kernels;
  /// Each launch, while profiling.
  std::vector<TimedLaunch> timeline;
};

/// The error of an assertion in a kernel. The batch has run to its end, so its
/// arrays can still be read.
struct KernelFailure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Executor {
public:
  using StorageRef = std::shared_ptr<Storage>;
  using PrintHandler = std::function<void(std::string_view)>;

  explicit Executor(std::shared_ptr<vulkan::Device> device);

  const std::shared_ptr<vulkan::Device> &getDevice() const { return device; }
  uint64_t getLargestLiveSet() const { return heap.getLargestLiveSet(); }
  /// Returns the counts since the last call of this, and resets them.
  Statistics takeStatistics() { return std::exchange(statistics, {}); }
  /// From now on, launches run one at a time and are timed.
  void enableProfiling();
  bool isProfiling() const { return timesLaunches; }
  /// While profiling, the launches from now on are counted as doing `next`.
  void setWork(Work next) { work = std::make_shared<Work>(std::move(next)); }
  /// Whether the present work is one that the schedule has described.
  bool hasDescribedWork() const { return work && !work->ops.empty(); }
  /// `handler` gets the text that programs print. Without one, it is dropped.
  void setPrintHandler(PrintHandler handler) { print = std::move(handler); }
  const PrintHandler &getPrintHandler() const { return print; }

  //===--------------------------------------------------------------------===//
  // Operations that run at once. They overtake the batch, so none of its
  // commands may use the same storage.
  //===--------------------------------------------------------------------===//

  /// Returns an array with a buffer of its own and undefined contents.
  TypedArray createArray(bundle::ElementType type, Shape shape);

  /// Fills `storage` with the consecutive pieces that `produce` writes.
  void upload(const StorageRef &storage,
              const std::function<void(std::span<std::byte>)> &produce);
  void upload(const StorageRef &storage, std::span<const std::byte> bytes);
  /// Fills `storages` with zeros, which do not pass through the host.
  void clear(std::span<const StorageRef> storages);
  void download(const StorageRef &storage, uint64_t offset,
                std::span<std::byte> bytes);

  //===--------------------------------------------------------------------===//
  // Operations that join the batch.
  //===--------------------------------------------------------------------===//

  /// Binding `i` of the kernel starts `offsets[i]` bytes into `bindings[i]`.
  void launch(const vulkan::Pipeline &pipeline,
              std::array<uint32_t, 3> workgroups,
              std::span<const StorageRef> bindings,
              std::span<const uint64_t> offsets,
              std::vector<uint32_t> pushConstants);
  void copy(const StorageRef &source, uint64_t sourceOffset,
            const StorageRef &target, uint64_t targetOffset, uint64_t size);
  /// Returns new storage that holds `bytes`.
  StorageRef write(std::span<const std::byte> bytes);
  /// Makes sure that `storage` has memory after the next flush, even if no
  /// command has written to it. In that case it is filled with zeros.
  void materialize(const StorageRef &storage);

  /// Fills `bytes`, which is at most one element, from `storage`. Flushes only
  /// if the batch writes to that storage.
  void read(const StorageRef &storage, uint64_t offset,
            std::span<std::byte> bytes);
  /// Runs the batch. Fails with its message if an assertion in a kernel does.
  void flush();
  /// Empties the batch. This must follow any error in building or flushing it.
  ///
  /// The launches in the batch come before that error in program order. So
  /// those with assertions still run, and this fails if one of them does.
  void abandon();
  /// Calls `build`, which adds to the batch, and flushes. On an error, abandons
  /// the batch.
  void runBatch(const std::function<void()> &build);

private:
  /// What is kept of a batch, in case one with the same `getKey()` comes again.
  struct Replay {
    std::vector<uint64_t> key;
    std::vector<HeapAddress> addresses;
    vulkan::Recording recording;
  };

  /// A launch in the batch whose kernel has assertions.
  struct AssertingLaunch {
    const bundle::Kernel *kernel;
    /// The size of the batch just after this launch was added.
    size_t commandCount, storageCount;
  };

  void flushIfFull();
  void copyNow(const StorageRef &source, uint64_t sourceOffset,
               const StorageRef &target, uint64_t targetOffset, uint64_t size);
  std::span<const std::byte> fetch(const StorageRef &storage, uint64_t offset,
                                   uint64_t size);
  std::vector<uint64_t> getKey();
  const vulkan::Recording &prepare();
  const vulkan::Recording &prepareWithStatus();
  void submit(const vulkan::Recording &recording);
  void updateStatistics(const Batch &submitted,
                        const vulkan::Recording &recording);
  void checkStatus(std::span<const AssertingLaunch> launches) const;

  std::shared_ptr<vulkan::Device> device;
  /// In host memory, and mapped.
  StorageRef stagingBuffer;
  Heap heap;
  /// Most recently used first.
  std::list<Replay> replays;

  Batch batch;
  /// The status words (see `bundle::Kernel::assertions`) of the launches in the
  /// batch that have one. Each launch has its own, so that the first failure
  /// can be told from those that it causes. Only the batch owns them, so that
  /// the heap sees that they die with it.
  std::weak_ptr<Storage> status;
  /// The launch that each status word belongs to.
  std::vector<AssertingLaunch> assertingLaunches;

  Statistics statistics;
  bool timesLaunches = false;
  std::shared_ptr<const Work> work;
  /// While profiling, the work of each launch in the batch.
  std::vector<std::shared_ptr<const Work>> batchWork;
  /// The timestamp at which the statistics' timeline starts.
  uint64_t firstTick = 0;
  PrintHandler print;
};

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_LIB_RUNTIME_EXECUTOR_H
