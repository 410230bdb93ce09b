//===- Executor.cpp - Deferred execution on a device ----------------------===//

#include "Runtime/Executor.h"
#include "Runtime/Vulkan/Pipeline.h"
#include "Runtime/Vulkan/Watchdog.h"
#include "Support/Error.h"

#include <algorithm>
#include <cstring>

using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;

using Location = vulkan::Buffer::Location;

/// A batch is submitted when it has this many commands. Otherwise a long loop
/// on the host would collect them without bound, and planning a batch takes
/// quadratic time.
constexpr size_t kMaxBatchCommands = 1024;
/// An application's array of up to this size comes from a pool. A larger one
/// has a buffer of its own, which is freed with it.
constexpr uint64_t kMaxSmallArraySize = uint64_t(256) << 10;
/// The pools free what so many calls in a row have not used.
constexpr uint64_t kCallsPerSweep = 256;
/// Storage up to this size may have a host copy. That covers what a schedule
/// usually reads: a scalar, or the sizes of a shape.
constexpr uint64_t kMaxHostCopySize = 256;
/// The most bytes that one `vkCmdUpdateBuffer` can write.
constexpr size_t kMaxUpdateSize = 65536;

static bool canHaveHostCopy(const Storage &storage) {
  return storage.size <= kMaxHostCopySize && !storage.isExposed;
}

/// Fails for a device that cannot run anything.
static vulkan::Device &withMemory(vulkan::Device &device) {
  (void)device.getMaxBufferSize();
  return device;
}

Executor::Executor(std::shared_ptr<vulkan::Device> owner)
    : device(std::move(owner)), submitter(withMemory(*device)),
      transfers(device, submitter), outcomes(getQueue()), heap(device),
      smallArrays(device, Location::Device),
      hostMemory(device, Location::Host) {}

void Executor::enableProfiling() {
  if (device->getTimestampMask() == 0)
    fail("the device's queue has no timestamps to profile with");
  timesLaunches = true;
}

//===----------------------------------------------------------------------===//
// Allocating
//===----------------------------------------------------------------------===//

/// Returns `allocate(heaps)`. If the device's best heap is full, it first frees
/// all that is only kept for reuse, or by work in flight, and then takes any.
template <typename Allocate>
auto Executor::makingRoom(Allocate allocate) {
  try {
    return allocate(vulkan::Heaps::Best);
  } catch (const vulkan::OutOfMemory &) {
    transfers.submit();
    getQueue().waitForAll();
    outcomes.update();
    transfers.trim();
    heap.trim();
    smallArrays.trim();
    hostMemory.trim();
    return allocate(vulkan::Heaps::Any);
  }
}

std::vector<StorageRef>
Executor::createTogether(std::span<const uint64_t> sizes) {
  std::vector<StorageRef> storages;
  for (auto &memory : makingRoom([&](vulkan::Heaps heaps) {
         return allocateTogether(device, sizes, Location::Device, heaps);
       }))
    storages.push_back(
        std::make_shared<Storage>(sizes[storages.size()], std::move(memory)));
  return storages;
}

TypedArray Executor::createArray(bundle::ElementType type, Shape shape,
                                 bool mayBeInUse) {
  Array array{nullptr, std::move(shape), getElementSize(type)};
  uint64_t size = array.getByteSize();
  std::shared_ptr<Memory> slot;
  if (size <= kMaxSmallArraySize)
    slot = makingRoom(
        [&](vulkan::Heaps heaps) { return smallArrays.take(size, heaps); });
  array.storage = slot && (mayBeInUse || getQueue().hasFinished(slot->lastUse))
                      ? std::make_shared<Storage>(size, slot)
                      : createTogether(std::array{size})[0];
  return {type, std::move(array)};
}

StorageRef Executor::createOnHost(uint64_t size) {
  return std::make_shared<Storage>(size, makingRoom([&](vulkan::Heaps heaps) {
                                     return hostMemory.take(size, heaps);
                                   }));
}

//===----------------------------------------------------------------------===//
// Transfers
//===----------------------------------------------------------------------===//

void Executor::startUpload(const StorageRef &storage, uint64_t offset,
                           std::span<const std::byte> bytes) {
  storage->hostCopy.clear();
  transfers.write(storage, offset, bytes);
  if (canHaveHostCopy(*storage) && bytes.size() == storage->size)
    storage->hostCopy.assign(bytes.begin(), bytes.end());
}

void Executor::upload(const StorageRef &storage,
                      std::span<const std::byte> bytes) {
  vulkan::Queue &queue = getQueue();
  queue.poll();
  bool wasIdle = queue.hasFinished(queue.getLastTicket());
  try {
    startUpload(storage, 0, bytes);
    transfers.submit();
  } catch (...) {
    storage->hostCopy.clear();
    throw;
  }
  if (wasIdle)
    queue.waitForAll();
  storage->origin = storage->updater = nullptr;
}

bool Executor::isReady(const Storage &storage) {
  vulkan::Queue &queue = getQueue();
  queue.poll();
  if (storage.isExposed)
    return queue.hasFinished(queue.getLastTicket());
  auto hasEnded = [&](const std::shared_ptr<const Outcome> &call) {
    return !call || queue.hasFinished(call->end.value_or(0));
  };
  return hasEnded(storage.origin) && hasEnded(storage.updater) &&
         queue.hasFinished(storage.memory->lastWrite);
}

void Executor::download(const StorageRef &storage, uint64_t offset,
                        std::span<std::byte> bytes) {
  outcomes.checkReadable(*storage);
  // Any call may have written it through another array of the same buffer.
  if (storage->isExposed)
    outcomes.waitAndReport(getQueue().getLastTicket());
  transfers.read(storage, offset, bytes);
}

//===----------------------------------------------------------------------===//
// Building the batch
//===----------------------------------------------------------------------===//

/// Returns the offset and size of the range to bind, for a `binding` that
/// starts `offset` bytes into a storage of `size` bytes.
static std::pair<uint64_t, uint64_t>
getBoundRange(const bundle::Binding &binding, uint64_t offset, uint64_t size) {
  // The kernel does not access a binding that starts past the end. But Vulkan
  // has no empty range, so bind the first bytes, which every storage has.
  if (offset >= size)
    return {0, bundle::kArrayPadding};
  uint64_t rest = size - offset;
  return {offset, getPaddedSize(std::min(rest, binding.size.value_or(rest)))};
}

void Executor::launch(const vulkan::Pipeline &pipeline,
                      std::array<uint32_t, 3> workgroups,
                      std::span<const StorageRef> bindings,
                      std::span<const uint64_t> offsets,
                      std::vector<uint32_t> pushConstants) {
  pipeline.compile(*device);
  advanceIfFull();
  const bundle::Kernel &kernel = pipeline.kernel;
  vulkan::Command command{vulkan::Command::Kind::Launch,
                          {},
                          std::move(pushConstants),
                          &pipeline,
                          workgroups};
  command.flops = flops;
  command.operands.reserve(kernel.getBindingCount());
  uint32_t maxRange = device->getTarget().limits.storageBufferRange;
  for (size_t i = 0; i < bindings.size(); ++i) {
    auto [offset, size] =
        getBoundRange(kernel.bindings[i], offsets[i], bindings[i]->size);
    if (size > maxRange)
      fail("kernel '", kernel.name, "' needs ", size, " bytes in binding ", i,
           ", and the device allows ", maxRange);
    // An application's buffer need not have an address, so a copy stands in.
    StorageRef storage = bindings[i];
    if (kernel.bindings[i].isAddressed && storage->memory &&
        storage->memory->buffer->isBorrowed()) {
      storage = std::make_shared<Storage>(size);
      batch.addCopy(bindings[i], std::exchange(offset, 0), storage, 0, size);
    }
    command.operands.push_back(
        batch.addOperand(storage, offset, size,
                         kernel.bindings[i].access != bundle::Access::Read));
  }
  // The launch's status word is its last binding. The words have no memory
  // until the batch is complete, so their storage can still grow.
  if (!kernel.assertions.empty()) {
    if (!status)
      status = std::make_shared<Storage>(0);
    uint64_t offset = status->size;
    status->size += device->getArrayAlignment();
    command.operands.push_back(
        batch.addOperand(status, offset, bundle::kArrayPadding, true));
  }
  size_t earlier = batch.commands.size();
  appendLaunch(*device, std::move(command), batch.commands);
  if (timesLaunches)
    batchWork.insert(batchWork.end(), batch.commands.size() - earlier, work);
  if (!kernel.assertions.empty())
    assertingLaunches.push_back(
        {&kernel, batch.commands.size(), batch.entries.size()});
}

void Executor::copy(const StorageRef &source, uint64_t sourceOffset,
                    const StorageRef &target, uint64_t targetOffset,
                    uint64_t size) {
  if (size == 0)
    return;
  advanceIfFull();
  if (source != target) {
    batch.addCopy(source, sourceOffset, target, targetOffset, size);
    return;
  }
  // Vulkan cannot copy between ranges that overlap.
  auto temporary = std::make_shared<Storage>(size);
  batch.addCopy(source, sourceOffset, temporary, 0, size);
  batch.addCopy(temporary, 0, target, targetOffset, size);
}

StorageRef Executor::write(std::span<const std::byte> bytes) {
  advanceIfFull();
  auto storage = std::make_shared<Storage>(bytes.size());
  for (size_t done = 0; done < bytes.size(); done += kMaxUpdateSize) {
    size_t size = std::min(kMaxUpdateSize, bytes.size() - done);
    size_t paddedSize = getPaddedSize(size);
    std::vector<uint32_t> words(paddedSize / sizeof(uint32_t));
    memcpy(words.data(), &bytes[done], size);
    batch.commands.push_back(
        {vulkan::Command::Kind::Update,
         {batch.addOperand(storage, done, paddedSize, true)},
         std::move(words)});
  }
  if (canHaveHostCopy(*storage))
    storage->hostCopy.assign(bytes.begin(), bytes.end());
  return storage;
}

void Executor::materialize(const StorageRef &storage) {
  if (!storage->memory && !batch.writes(storage))
    batch.addZero(storage, getPaddedSize(storage->size));
}

void Executor::read(const StorageRef &storage, uint64_t offset,
                    std::span<std::byte> bytes) {
  if (!canHaveHostCopy(*storage))
    return fetch(storage, offset, bytes);
  // Fetch all of a small storage, since its other elements may be read next.
  if (storage->hostCopy.empty()) {
    std::vector<std::byte> whole(storage->size);
    fetch(storage, 0, whole);
    storage->hostCopy = std::move(whole);
  }
  memcpy(bytes.data(), &storage->hostCopy[offset], bytes.size());
}

/// Fills `bytes` from `storage`, as the batch will leave it.
void Executor::fetch(const StorageRef &storage, uint64_t offset,
                     std::span<std::byte> bytes) {
  materialize(storage);
  if (!batch.writes(storage)) {
    // The host must not act on what a failed kernel has left.
    outcomes.waitAndReport(getQueue().getLastTicket());
    return transfers.read(storage, offset, bytes);
  }
  StorageRef copy = createOnHost(bytes.size());
  batch.addCopy(storage, offset, copy, 0, bytes.size());
  flush();
  std::ranges::copy(copy->memory->getBytes().first(bytes.size()),
                    bytes.begin());
}

//===----------------------------------------------------------------------===//
// Submitting
//===----------------------------------------------------------------------===//

std::shared_ptr<const Outcome>
Executor::runCall(const std::string &function,
                  std::shared_ptr<const void> owner, CallMode mode,
                  const std::function<void()> &build) {
  if (++callCount % kCallsPerSweep == 0) {
    heap.sweep();
    smallArrays.sweep();
    hostMemory.sweep();
  }
  std::shared_ptr<const Outcome> outcome = outcomes.beginCall(function);
  code = std::move(owner);
  lastTicket = flops = 0;
  // This runs however the call ends.
  std::unique_ptr<Executor, void (*)(Executor *)> ending(
      this, [](Executor *self) {
        self->outcomes.endCall();
        self->code = nullptr;
      });
  try {
    build();
    if (mode == CallMode::Blocking)
      flush();
    else
      submit();
  } catch (...) {
    // If a pending kernel fails, its error takes the place of this later one.
    abandon();
    throw;
  }
  return outcome;
}

void Executor::advanceIfFull() {
  if (batch.commands.size() >= kMaxBatchCommands)
    advance();
}

void Executor::advance() {
  vulkan::Ticket previous = lastTicket;
  submit();
  if (previous != 0)
    outcomes.waitAndReport(previous);
}

void Executor::flush() {
  submit();
  outcomes.waitAndReport(getQueue().getLastTicket());
}

void Executor::submit() {
  transfers.submit();
  if (!batch.commands.empty())
    submit(place());
}

/// Empties the batch after an error, and waits for all work. The launches in
/// the batch come before that error in program order. So those with assertions
/// still run, and this fails if one of them does, or one that was in flight.
void Executor::abandon() {
  // The error may be that some array of the batch cannot get memory. So look
  // for the last asserting launch up to which the batch can run.
  for (; !assertingLaunches.empty(); assertingLaunches.pop_back()) {
    batch.truncate(assertingLaunches.back().commandCount,
                   assertingLaunches.back().entryCount);
    if (Result<Placed> placed = capture([&] { return place(); })) {
      submit(std::move(*placed));
      break;
    }
  }
  batch.take();
  status = nullptr;
  batchWork.clear();
  flush();
}

/// Has the batch zero its status words first and copy them to the host last,
/// and gives its storages memory. If that fails, the batch's commands stay as
/// they were.
Executor::Placed Executor::place() {
  // A call waits for its own earlier batches anyway, but not for other calls.
  auto finishOwnWork = [&] { getQueue().wait(lastTicket); };
  auto placeBatch = [&] {
    return makingRoom([&](vulkan::Heaps heaps) {
      return heap.place(batch, heaps, finishOwnWork);
    });
  };
  if (assertingLaunches.empty())
    return {placeBatch(), nullptr};

  using Kind = vulkan::Command::Kind;
  uint64_t size = assertingLaunches.size() * device->getArrayAlignment();
  StorageRef copy = createOnHost(size);
  vulkan::Operand words =
      batch.commands[assertingLaunches.front().commandCount - 1]
          .operands.back();
  // Without its storage, the entry is a temporary.
  status = nullptr;
  vulkan::Command zero{Kind::Zero, {{words.storage, 0, size, true}}};
  vulkan::Command save{
      Kind::Copy,
      {{words.storage, 0, size, false}, batch.addOperand(copy, 0, size, true)}};
  batch.commands.reserve(batch.commands.size() + 2);
  batch.commands.insert(batch.commands.begin(), std::move(zero));
  batch.commands.push_back(std::move(save));
  try {
    return {placeBatch(), copy->memory};
  } catch (...) {
    batch.commands.pop_back();
    batch.commands.erase(batch.commands.begin());
    throw;
  }
}

/// The batch is empty afterward even if this fails, so that no command can run
/// twice.
void Executor::submit(Placed placed) {
  Batch submitted = batch.take();
  StatusCheck check{
      0, std::move(placed.statusWords), device->getArrayAlignment(), {}, code};
  for (const AssertingLaunch &launch : std::exchange(assertingLaunches, {}))
    check.kernels.push_back(launch.kernel);
  transfers.submit();

  std::vector<uint64_t> ticks;
  submitted.submit(submitter, placed.places, code, statistics,
                   timesLaunches ? &ticks : nullptr);
  check.ticket = lastTicket = getQueue().getLastTicket();
  if (check.words)
    outcomes.watch(std::move(check));
  ++statistics.batches;
  statistics.launches +=
      std::ranges::count(submitted.commands, vulkan::Command::Kind::Launch,
                         &vulkan::Command::kind);
  if (timesLaunches)
    addToTimeline(submitted, ticks);
}

void Executor::addToTimeline(const Batch &submitted,
                             std::span<const uint64_t> ticks) {
  if (statistics.timeline.empty() && !ticks.empty())
    firstTick = ticks.front();
  auto getNanoseconds = [&](uint64_t tick) {
    return uint64_t(double((tick - firstTick) & device->getTimestampMask()) *
                    device->getPhysical().properties.limits.timestampPeriod);
  };
  size_t number = 0;
  for (const vulkan::Command &command : submitted.commands) {
    if (command.kind != vulkan::Command::Kind::Launch)
      continue;
    TimedLaunch launch{&command.pipeline->kernel, batchWork[number],
                       command.workgroups, getNanoseconds(ticks[2 * number]),
                       getNanoseconds(ticks[2 * number + 1])};
    ++number;
    KernelProfile &profile = statistics.kernels[launch.kernel->name];
    ++profile.launches;
    profile.milliseconds += double(launch.end - launch.start) / 1e6;
    statistics.timeline.push_back(std::move(launch));
  }
  batchWork.clear();
}
