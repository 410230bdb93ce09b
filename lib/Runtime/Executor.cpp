//===- Executor.cpp - Deferred execution on a device ----------------------===//

#include "Runtime/Executor.h"
#include "Runtime/Vulkan/Pipeline.h"
#include "Support/Error.h"

#include <algorithm>
#include <cstring>

using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;

/// A batch is flushed when it has this many commands. Otherwise a long loop on
/// the host would collect them without bound, and planning a batch takes
/// quadratic time.
constexpr size_t kMaxBatchCommands = 1024;
/// Each replay holds a command buffer and descriptors, and a program with
/// dynamic sizes can have any number of different batches. So only this many
/// are kept, which leaves room for calls that flush several times.
constexpr size_t kMaxReplays = 64;
/// Larger arrays are transferred in pieces of this size, so that loading
/// weights takes a fixed amount of host memory. It also has room for the status
/// words of a full batch, which are at most 256 bytes apart.
constexpr uint64_t kStagingBufferSize = uint64_t(4) << 20;
/// Storage up to this size may have a host copy. That covers what a schedule
/// usually reads: a scalar, or the sizes of a shape.
constexpr uint64_t kMaxHostCopySize = 256;
/// A flush may bring back both the bytes for a `read` and the status words. The
/// first go to the start of the staging buffer, and the second to this offset.
constexpr uint64_t kStatusOffset = kMaxHostCopySize;
/// The most bytes that one `vkCmdUpdateBuffer` can write.
constexpr size_t kMaxUpdateSize = 65536;

static bool canHaveHostCopy(const Storage &storage) {
  return storage.size <= kMaxHostCopySize && !storage.isExposed;
}

/// Every storage of `batch` must have its memory by now.
static vulkan::Recording record(vulkan::Device &device, const Batch &batch,
                                bool isTimed) {
  std::vector<vulkan::BufferOffset> storages;
  storages.reserve(batch.storages.size());
  for (const auto &storage : batch.storages)
    storages.push_back({storage->buffer->get(), storage->offset});
  return {device, batch.commands, storages, isTimed};
}

Executor::Executor(std::shared_ptr<vulkan::Device> owner)
    : device(std::move(owner)),
      stagingBuffer(std::make_shared<Storage>(
          kStagingBufferSize,
          std::make_shared<vulkan::Buffer>(device, kStagingBufferSize,
                                           vulkan::Buffer::Location::Host))),
      heap(device) {}

void Executor::enableProfiling() {
  if (device->getTimestampMask() == 0)
    fail("the device's queue has no timestamps to profile with");
  timesLaunches = true;
}

//===----------------------------------------------------------------------===//
// Immediate operations
//===----------------------------------------------------------------------===//

TypedArray Executor::createArray(bundle::ElementType type, Shape shape) {
  Array array{nullptr, std::move(shape), getElementSize(type)};
  array.storage = allocateTogether(device, std::array{array.getByteSize()})[0];
  return {type, std::move(array)};
}

void Executor::copyNow(const StorageRef &source, uint64_t sourceOffset,
                       const StorageRef &target, uint64_t targetOffset,
                       uint64_t size) {
  Batch single;
  single.addCopy(source, sourceOffset, target, targetOffset, size);
  record(*device, single, /*isTimed=*/false).run();
}

void Executor::upload(
    const StorageRef &storage,
    const std::function<void(std::span<std::byte>)> &produce) {
  for (uint64_t done = 0; done < storage->size; done += kStagingBufferSize) {
    auto piece = stagingBuffer->buffer->getBytes().first(
        std::min(kStagingBufferSize, storage->size - done));
    produce(piece);
    copyNow(stagingBuffer, 0, storage, done, piece.size());
    if (canHaveHostCopy(*storage))
      storage->hostCopy.assign(piece.begin(), piece.end());
  }
}

void Executor::upload(const StorageRef &storage,
                      std::span<const std::byte> bytes) {
  upload(storage, [&](std::span<std::byte> piece) {
    memcpy(piece.data(), bytes.data(), piece.size());
    bytes = bytes.subspan(piece.size());
  });
}

void Executor::clear(std::span<const StorageRef> storages) {
  Batch fills;
  for (const StorageRef &storage : storages)
    fills.addZero(storage, getPaddedSize(storage->size));
  if (!storages.empty())
    record(*device, fills, /*isTimed=*/false).run();
}

void Executor::download(const StorageRef &storage, uint64_t offset,
                        std::span<std::byte> bytes) {
  for (uint64_t done = 0; done < bytes.size(); done += kStagingBufferSize) {
    uint64_t size = std::min(kStagingBufferSize, bytes.size() - done);
    copyNow(storage, offset + done, stagingBuffer, 0, size);
    memcpy(&bytes[done], stagingBuffer->buffer->getBytes().data(), size);
  }
}

//===----------------------------------------------------------------------===//
// Deferred operations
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
  flushIfFull();
  const bundle::Kernel &kernel = pipeline.kernel;
  vulkan::Command command{vulkan::Command::Kind::Launch,
                          {},
                          std::move(pushConstants),
                          &pipeline,
                          workgroups};
  uint32_t maxRange = device->getTarget().limits.storageBufferRange;
  for (size_t i = 0; i < bindings.size(); ++i) {
    auto [offset, size] =
        getBoundRange(kernel.bindings[i], offsets[i], bindings[i]->size);
    if (size > maxRange)
      fail("kernel '", kernel.name, "' needs ", size, " bytes in binding ", i,
           ", and the device allows ", maxRange);
    // An application's buffer need not have an address, so a copy stands in.
    StorageRef storage = bindings[i];
    if (kernel.bindings[i].isAddressed && storage->buffer &&
        storage->buffer->isBorrowed()) {
      storage = std::make_shared<Storage>(size);
      batch.addCopy(bindings[i], std::exchange(offset, 0), storage, 0, size);
    }
    command.operands.push_back(
        batch.addOperand(storage, offset, size,
                         kernel.bindings[i].access != bundle::Access::Read));
  }
  // The launch's status word is its last binding. The words have no memory
  // until the flush, so their storage can still grow.
  if (!kernel.assertions.empty()) {
    StorageRef words = status.lock();
    if (!words)
      status = words = std::make_shared<Storage>(0);
    command.operands.push_back(
        batch.addOperand(words, words->size, bundle::kArrayPadding, true));
    words->size += device->getArrayAlignment();
  }
  batch.commands.push_back(std::move(command));
  if (timesLaunches)
    batchWork.push_back(work);
  if (!kernel.assertions.empty())
    assertingLaunches.push_back(
        {&kernel, batch.commands.size(), batch.storages.size()});
}

void Executor::copy(const StorageRef &source, uint64_t sourceOffset,
                    const StorageRef &target, uint64_t targetOffset,
                    uint64_t size) {
  if (size == 0)
    return;
  flushIfFull();
  if (source != target) {
    batch.addCopy(source, sourceOffset, target, targetOffset, size);
    return;
  }
  // Vulkan cannot copy between ranges that overlap.
  auto temporary = std::make_shared<Storage>(size);
  batch.addCopy(source, sourceOffset, temporary, 0, size);
  batch.addCopy(temporary, 0, target, targetOffset, size);
}

Executor::StorageRef Executor::write(std::span<const std::byte> bytes) {
  flushIfFull();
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
  if (!storage->buffer && !batch.writes(*storage))
    batch.addZero(storage, getPaddedSize(storage->size));
}

void Executor::read(const StorageRef &storage, uint64_t offset,
                    std::span<std::byte> bytes) {
  if (!canHaveHostCopy(*storage)) {
    std::ranges::copy(fetch(storage, offset, bytes.size()), bytes.begin());
    return;
  }
  // Fetch all of a small storage, since its other elements may be read next.
  if (storage->hostCopy.empty()) {
    std::span<const std::byte> whole = fetch(storage, 0, storage->size);
    storage->hostCopy.assign(whole.begin(), whole.end());
  }
  memcpy(bytes.data(), &storage->hostCopy[offset], bytes.size());
}

/// Brings a range of `storage`, as the batch will leave it, to the start of the
/// staging buffer, and returns it there. `size` is at most `kStatusOffset`.
std::span<const std::byte> Executor::fetch(const StorageRef &storage,
                                           uint64_t offset, uint64_t size) {
  materialize(storage);
  if (batch.writes(*storage)) {
    batch.addCopy(storage, offset, stagingBuffer, 0, size);
    flush();
  } else {
    copyNow(storage, offset, stagingBuffer, 0, size);
  }
  return stagingBuffer->buffer->getBytes().first(size);
}

//===----------------------------------------------------------------------===//
// Flushing
//===----------------------------------------------------------------------===//

void Executor::flushIfFull() {
  if (batch.commands.size() >= kMaxBatchCommands)
    flush();
}

void Executor::flush() {
  if (!batch.commands.empty())
    submit(prepareWithStatus());
}

void Executor::runBatch(const std::function<void()> &build) {
  try {
    build();
    flush();
  } catch (...) {
    // If a pending kernel fails, its error takes the place of this later one.
    abandon();
    throw;
  }
}

void Executor::abandon() {
  // The error may be that some array of the batch cannot get memory. So look
  // for the last asserting launch up to which the batch can run.
  for (; !assertingLaunches.empty(); assertingLaunches.pop_back()) {
    batch.truncate(assertingLaunches.back().commandCount,
                   assertingLaunches.back().storageCount);
    if (auto recording = capture([&] { return &prepareWithStatus(); }))
      return submit(**recording);
  }
  batch = {};
  batchWork.clear();
}

/// Like `prepare`, but makes the batch zero its status words first, and copy
/// them to the staging buffer last. If it fails, the commands are as they were.
const vulkan::Recording &Executor::prepareWithStatus() {
  if (assertingLaunches.empty())
    return prepare();
  uint64_t size = status.lock()->size;
  batch.commands.insert(batch.commands.begin(),
                        {vulkan::Command::Kind::Zero,
                         {batch.addOperand(status.lock(), 0, size, true)}});
  batch.addCopy(status.lock(), 0, stagingBuffer, kStatusOffset, size);
  try {
    return prepare();
  } catch (...) {
    batch.commands.pop_back();
    batch.commands.erase(batch.commands.begin());
    throw;
  }
}

/// Runs the batch, whose command buffer is `recording`. The batch is empty
/// afterward even if this fails, so that no command can run twice.
void Executor::submit(const vulkan::Recording &recording) {
  Batch submitted = std::exchange(batch, {});
  std::vector<AssertingLaunch> launches = std::exchange(assertingLaunches, {});
  recording.run();
  updateStatistics(submitted, recording);
  checkStatus(launches);
}

/// Fails for the first of `launches` whose status word is set.
void Executor::checkStatus(std::span<const AssertingLaunch> launches) const {
  auto words = stagingBuffer->buffer->getBytes().subspan(kStatusOffset);
  for (size_t i = 0; i < launches.size(); ++i) {
    uint32_t code = 0;
    memcpy(&code, &words[i * device->getArrayAlignment()], sizeof(code));
    const bundle::Kernel &kernel = *launches[i].kernel;
    if (code > kernel.assertions.size())
      fail("kernel '", kernel.name, "' failed with the unknown status ", code);
    if (code != 0)
      throw KernelFailure(kernel.assertions[code - 1]);
  }
}

/// Returns all that the batch's memory plan and command buffer depend on. If an
/// earlier batch had the same key, its plan and command buffer serve this one.
std::vector<uint64_t> Executor::getKey() {
  std::vector<uint64_t> key = {timesLaunches, batch.commands.size()};
  for (const vulkan::Command &command : batch.commands) {
    key.insert(key.end(), {uint64_t(command.kind),
                           command.pipeline ? command.pipeline->id : 0,
                           command.operands.size(), command.words.size()});
    key.insert(key.end(), command.workgroups.begin(), command.workgroups.end());
    key.insert(key.end(), command.words.begin(), command.words.end());
    for (const vulkan::Operand &operand : command.operands)
      key.insert(key.end(), {operand.storage, operand.offset, operand.size});
  }
  for (const StorageRef &storage : batch.storages)
    key.insert(key.end(), {storage->size, outlivesBatch(storage),
                           storage->buffer ? storage->buffer->getId() : 0,
                           storage->offset});
  heap.appendState(key);
  return key;
}

/// Gives the batch's arrays memory, and returns its command buffer.
const vulkan::Recording &Executor::prepare() {
  auto found = std::ranges::find(replays, getKey(), &Replay::key);
  if (found != replays.end()) {
    replays.splice(replays.begin(), replays, found);
    heap.apply(batch, found->addresses);
    return found->recording;
  }

  std::vector<HeapAddress> addresses = heap.plan(batch);
  // Planning may have changed the heap's blocks, which are part of the key.
  // Take it again, since the next call will find the heap as it is now.
  std::vector<uint64_t> key = getKey();
  heap.apply(batch, addresses);
  if (replays.size() == kMaxReplays)
    replays.pop_back();
  replays.push_front({std::move(key), std::move(addresses),
                      record(*device, batch, timesLaunches)});
  ++statistics.recordings;
  return replays.front().recording;
}

void Executor::updateStatistics(const Batch &submitted,
                                const vulkan::Recording &recording) {
  ++statistics.submissions;
  statistics.commandBuffers += recording.getCommandBufferCount();
  statistics.barriers += recording.getBarrierCount();
  std::vector<uint64_t> ticks = recording.getTimestamps();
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
    ++statistics.launches;
    if (!timesLaunches)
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
