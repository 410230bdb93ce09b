//===- Executor.h - Deferred execution on a device --------------*- C++ -*-===//
//
// The interpreter asks for launches and copies one at a time, but submitting
// each by itself would be slow, and would hide which arrays can share memory.
// So the executor collects them in a batch. When the batch is complete, the
// heap gives its arrays memory, and it is *submitted*. The host goes on
// meanwhile, and waits only when it needs the effects. To submit and wait is to
// *flush*.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_EXECUTOR_H
#define CONVERTTOSPIRV_LIB_RUNTIME_EXECUTOR_H

#include "Runtime/Heap.h"
#include "Runtime/Outcomes.h"
#include "Runtime/Timeline.h"
#include "Runtime/Transfers.h"

#include <functional>

namespace mlir::tospirv::runtime {

/// The launches of one kernel, and their time together.
struct KernelProfile {
  uint64_t launches = 0;
  double milliseconds = 0;
};

/// Counts of the work that calls have caused.
struct Statistics : vulkan::SubmissionCounts {
  uint64_t launches = 0;
  /// One with much work has several command buffers.
  uint64_t batches = 0;
  /// By kernel name, while profiling.
  std::map<std::string, KernelProfile> kernels;
  /// Each launch, while profiling.
  std::vector<TimedLaunch> timeline;
};

/// Whether a call returns only when the device has finished it.
enum class CallMode : bool { Blocking, Asynchronous };

class Executor {
public:
  using PrintHandler = std::function<void(std::string_view)>;

  explicit Executor(std::shared_ptr<vulkan::Device> device);

  const std::shared_ptr<vulkan::Device> &getDevice() const { return device; }
  vulkan::Queue &getQueue() { return submitter.getQueue(); }
  const Heap &getHeap() const { return heap; }
  /// Returns the counts since the last call of this, and resets them.
  Statistics takeStatistics() { return std::exchange(statistics, {}); }
  /// From now on, launches run one at a time and are timed.
  void enableProfiling();
  bool isProfiling() const { return timesLaunches; }
  /// While profiling, the launches from now on are counted as doing `next`.
  void setWork(Work next) { work = std::make_shared<Work>(std::move(next)); }
  /// Whether the present work is one that the schedule has described.
  bool hasDescribedWork() const { return work && !work->ops.empty(); }
  /// Each launch from now on has at most so many operations. 0 means unknown.
  void setFlops(uint64_t count) { flops = count; }
  /// `handler` gets the text that programs print. Without one, it is dropped.
  void setPrintHandler(PrintHandler handler) { print = std::move(handler); }
  const PrintHandler &getPrintHandler() const { return print; }

  //===--------------------------------------------------------------------===//
  // Operations that overtake the batch, so that none of its commands may use
  // the same storage. They keep their order with the work in flight.
  //===--------------------------------------------------------------------===//

  /// Returns an array with undefined contents. If `mayBeInUse`, work in flight
  /// may still use its memory, which is no matter if an upload comes first.
  TypedArray createArray(bundle::ElementType type, Shape shape,
                         bool mayBeInUse = true);
  /// Returns a storage of each size, for arrays that all live equally long.
  std::vector<StorageRef> createTogether(std::span<const uint64_t> sizes);

  /// These two take effect before the batch, and are submitted with it at the
  /// latest. Many of them share a submission.
  void startUpload(const StorageRef &storage, uint64_t offset,
                   std::span<const std::byte> bytes);
  void startClear(const StorageRef &storage) { transfers.clear(storage); }
  /// Fills `storage`. If no work is in flight, it has finished when it returns.
  void upload(const StorageRef &storage, std::span<const std::byte> bytes);
  /// Whether the work in flight has finished writing `storage`.
  bool isReady(const Storage &storage);
  /// Waits for the calls that write `storage`, and fails if one of them has.
  void download(const StorageRef &storage, uint64_t offset,
                std::span<std::byte> bytes);

  //===--------------------------------------------------------------------===//
  // Operations that join the batch. They belong inside `runCall`.
  //===--------------------------------------------------------------------===//

  /// Calls `build`, which adds to the batch, and submits that. Work in flight
  /// keeps `code`, which must own the pipelines and their kernels.
  std::shared_ptr<const Outcome> runCall(const std::string &function,
                                         std::shared_ptr<const void> code,
                                         CallMode mode,
                                         const std::function<void()> &build);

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
  /// Makes sure that `storage` has memory once the batch is submitted, even if
  /// no command has written to it. In that case it is filled with zeros.
  void materialize(const StorageRef &storage);
  /// Fills `bytes`, which is at most one element, from `storage`. Flushes only
  /// if the batch writes to that storage.
  void read(const StorageRef &storage, uint64_t offset,
            std::span<std::byte> bytes);

  /// Submits the batch, and waits for the call's earlier ones. The host thus
  /// stays one batch ahead of the device, and a long call stops soon after it
  /// has failed.
  void advance();
  /// Submits the batch, and waits for all work. Fails with its message if an
  /// assertion in a kernel has, and that is not yet reported.
  void flush();

private:
  /// A launch in the batch whose kernel has assertions.
  struct AssertingLaunch {
    const bundle::Kernel *kernel;
    /// The size of the batch just after this launch was added.
    size_t commandCount, entryCount;
  };

  /// A batch whose storages have their places.
  struct Placed {
    std::vector<vulkan::BufferOffset> places;
    /// Where the status words will be on the host, if there are any.
    std::shared_ptr<Memory> statusWords;
  };

  template <typename Allocate>
  auto makingRoom(Allocate allocate);
  StorageRef createOnHost(uint64_t size);
  void advanceIfFull();
  void fetch(const StorageRef &storage, uint64_t offset,
             std::span<std::byte> bytes);
  Placed place();
  void submit(Placed placed);
  void submit();
  void abandon();
  void addToTimeline(const Batch &submitted, std::span<const uint64_t> ticks);

  std::shared_ptr<vulkan::Device> device;
  vulkan::Submitter submitter;
  Transfers transfers;
  Outcomes outcomes;
  Heap heap;
  /// For the application's small arrays, and for what batches copy to the host.
  Pool smallArrays, hostMemory;
  uint64_t callCount = 0;

  // The present call.
  std::shared_ptr<const void> code;
  /// Its last submission, or 0.
  vulkan::Ticket lastTicket = 0;
  uint64_t flops = 0;
  Batch batch{Batch::Kind::Call};
  /// The status words of the launches in the batch that have one. Each launch
  /// has its own, so that the first failure can be told from those that it
  /// causes.
  StorageRef status;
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
