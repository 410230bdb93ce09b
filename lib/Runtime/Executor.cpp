//===- Executor.cpp - Deferred execution on a device ----------------------===//

#include "Runtime/Executor.h"
#include "Runtime/Vulkan/Pipeline.h"
#include "Support/Error.h"

#include <algorithm>
#include <cstring>

using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;

/// Bounds a long host loop's memory, and the planning, which is quadratic.
constexpr size_t kMaxBatchCommands = 1024;
constexpr size_t kMaxReplays = 64;
constexpr uint64_t kStagingSize = uint64_t(4) << 20;
/// Storage up to this size, such as a scalar or a shape, has a host copy.
constexpr uint64_t kMaxHostCopySize = 256;
/// A flush puts a `read`'s bytes first in the staging buffer, then the status.
constexpr uint64_t kStatusOffset = kMaxHostCopySize;
/// The limit of `vkCmdUpdateBuffer`.
constexpr size_t kMaxUpdateSize = 65536;

static bool canHaveHostCopy(const Storage &storage) {
  return storage.size <= kMaxHostCopySize && !storage.isExposed;
}

Executor::Executor(std::shared_ptr<Device> owner)
    : device(std::move(owner)),
      staging(std::make_shared<Storage>(
          kStagingSize, std::make_shared<Buffer>(device, kStagingSize,
                                                 Buffer::Location::Host))),
      heap(device) {}

void Executor::enableProfiling() {
  if (device->getTimestampMask() == 0)
    fail("the device's queue has no timestamps to profile with");
  isProfiling = true;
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
  Recording(*device, single).run();
}

void Executor::upload(
    const StorageRef &storage,
    const std::function<void(std::span<std::byte>)> &produce) {
  for (uint64_t done = 0; done < storage->size; done += kStagingSize) {
    auto piece = staging->buffer->getBytes().first(
        std::min(kStagingSize, storage->size - done));
    produce(piece);
    copyNow(staging, 0, storage, done, piece.size());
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

void Executor::download(const StorageRef &storage, uint64_t offset,
                        std::span<std::byte> bytes) {
  for (uint64_t done = 0; done < bytes.size(); done += kStagingSize) {
    uint64_t size = std::min(kStagingSize, bytes.size() - done);
    copyNow(storage, offset + done, staging, 0, size);
    memcpy(&bytes[done], staging->buffer->getBytes().data(), size);
  }
}

//===----------------------------------------------------------------------===//
// Deferred operations
//===----------------------------------------------------------------------===//

/// Returns the offset and size of what `binding`, from `offset` on, covers of
/// `size` bytes.
static std::pair<uint64_t, uint64_t>
getBoundRange(const bundle::Binding &binding, uint64_t offset, uint64_t size) {
  // Vulkan has no empty range.
  if (offset >= size)
    return {0, bundle::kArrayPadding};
  uint64_t rest = size - offset;
  return {offset, getPaddedSize(std::min(rest, binding.size.value_or(rest)))};
}

void Executor::launch(const Pipeline &pipeline,
                      std::array<uint32_t, 3> workgroups,
                      std::span<const StorageRef> bindings,
                      std::span<const uint64_t> offsets,
                      std::vector<uint32_t> pushConstants) {
  pipeline.compile(*device);
  flushIfFull();
  const bundle::Kernel &kernel = pipeline.kernel;
  Command command{Command::Kind::Launch,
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
    command.operands.push_back(
        batch.addOperand(bindings[i], offset, size,
                         kernel.bindings[i].access != bundle::Access::Read));
  }
  if (!kernel.assertions.empty()) {
    if (!status)
      status = std::make_shared<Storage>(0);
    command.operands.push_back(
        batch.addOperand(status, status->size, bundle::kArrayPadding, true));
    status->size += device->getArrayAlignment();
    assertingKernels.push_back(&kernel);
  }
  batch.commands.push_back(std::move(command));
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
        {Command::Kind::Update,
         {batch.addOperand(storage, done, paddedSize, true)},
         std::move(words)});
  }
  if (canHaveHostCopy(*storage))
    storage->hostCopy.assign(bytes.begin(), bytes.end());
  return storage;
}

void Executor::materialize(const StorageRef &storage) {
  if (!storage->buffer && !batch.writes(*storage))
    batch.commands.push_back(
        {Command::Kind::Zero,
         {batch.addOperand(storage, 0, getPaddedSize(storage->size), true)}});
}

void Executor::read(const StorageRef &storage, uint64_t offset,
                    std::span<std::byte> bytes) {
  if (storage->hostCopy.empty()) {
    bool isWhole = canHaveHostCopy(*storage);
    uint64_t start = isWhole ? 0 : offset;
    auto fetched = staging->buffer->getBytes().first(isWhole ? storage->size
                                                             : bytes.size());
    materialize(storage);
    if (batch.writes(*storage)) {
      batch.addCopy(storage, start, staging, 0, fetched.size());
      flush();
    } else {
      copyNow(storage, start, staging, 0, fetched.size());
    }
    if (!isWhole) {
      std::ranges::copy(fetched, bytes.begin());
      return;
    }
    storage->hostCopy.assign(fetched.begin(), fetched.end());
  }
  memcpy(bytes.data(), &storage->hostCopy[offset], bytes.size());
}

//===----------------------------------------------------------------------===//
// Flushing
//===----------------------------------------------------------------------===//

void Executor::flushIfFull() {
  if (batch.commands.size() >= kMaxBatchCommands)
    flush();
}

void Executor::flush() {
  if (batch.commands.empty())
    return;
  addStatusCommands();
  const Recording &recording = prepare();
  recording.run();
  count(recording);
  checkStatus();
  discard();
}

void Executor::discard() {
  batch = {};
  status = nullptr;
  assertingKernels.clear();
}

void Executor::addStatusCommands() {
  if (!status)
    return;
  batch.commands.insert(
      batch.commands.begin(),
      {Command::Kind::Zero, {batch.addOperand(status, 0, status->size, true)}});
  batch.addCopy(status, 0, staging, kStatusOffset, status->size);
  status = nullptr;
}

void Executor::checkStatus() const {
  auto slots = staging->buffer->getBytes().subspan(kStatusOffset);
  for (size_t i = 0; i < assertingKernels.size(); ++i) {
    uint32_t code = 0;
    memcpy(&code, &slots[i * device->getArrayAlignment()], sizeof(code));
    const bundle::Kernel &kernel = *assertingKernels[i];
    if (code > kernel.assertions.size())
      fail("kernel '", kernel.name, "' failed with the unknown status ", code);
    if (code != 0)
      fail(kernel.assertions[code - 1]);
  }
}

/// Returns all that the batch's plan and command buffer depend on.
std::vector<uint64_t> Executor::getKey() {
  std::vector<uint64_t> key = {isProfiling, batch.commands.size()};
  for (const Command &command : batch.commands) {
    key.insert(key.end(), {uint64_t(command.kind),
                           command.pipeline ? command.pipeline->id : 0,
                           command.operands.size(), command.words.size()});
    key.insert(key.end(), command.workgroups.begin(), command.workgroups.end());
    key.insert(key.end(), command.words.begin(), command.words.end());
    for (const Operand &operand : command.operands)
      key.insert(key.end(), {operand.storage, operand.offset, operand.size});
  }
  for (const StorageRef &storage : batch.storages)
    key.insert(key.end(), {storage->size, storage.use_count() > 1,
                           storage->buffer ? storage->buffer->getId() : 0,
                           storage->offset});
  heap.appendState(key);
  return key;
}

/// Gives the batch's arrays memory, and returns its command buffer.
const Recording &Executor::prepare() {
  auto found = std::ranges::find(replays, getKey(), &Replay::key);
  if (found != replays.end()) {
    replays.splice(replays.begin(), replays, found);
    heap.apply(batch, found->placements);
    return found->recording;
  }

  std::vector<Placement> placements = heap.plan(batch);
  // The heap may have grown, and the next call will find it so.
  std::vector<uint64_t> key = getKey();
  heap.apply(batch, placements);
  if (replays.size() == kMaxReplays)
    replays.pop_back();
  replays.push_front({std::move(key), std::move(placements),
                      Recording(*device, batch, isProfiling)});
  ++statistics.recordings;
  return replays.front().recording;
}

void Executor::count(const Recording &recording) {
  ++statistics.submissions;
  statistics.barriers += recording.getBarrierCount();
  std::vector<double> times = recording.getLaunchTimes();
  auto time = times.begin();
  for (const Command &command : batch.commands) {
    if (command.kind != Command::Kind::Launch)
      continue;
    ++statistics.launches;
    if (isProfiling) {
      KernelProfile &profile =
          statistics.kernels[command.pipeline->kernel.name];
      ++profile.launches;
      profile.milliseconds += *time++;
    }
  }
}
