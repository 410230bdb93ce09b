//===- Transfers.cpp - Data between the host and a device -----------------===//

#include "Runtime/Transfers.h"
#include "Support/Files.h"

#include <algorithm>

using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;

/// A copy of this size takes far longer than its submission.
constexpr uint64_t kStagingBufferSize = uint64_t(4) << 20;
/// With this many, loading weights takes a fixed amount of host memory, and the
/// host seldom waits for the device.
constexpr size_t kMaxStagingBuffers = 4;
/// Recording compares each copy with those before it.
constexpr size_t kMaxCommands = 256;

Transfers::Transfers(std::shared_ptr<vulkan::Device> device,
                     vulkan::Submitter &submitter)
    : device(std::move(device)), submitter(submitter) {
  addStagingBuffer(vulkan::Heaps::Any);
}

bool Transfers::isIdle(const Storage &staging) const {
  return submitter.getQueue().hasFinished(staging.memory->lastUse);
}

void Transfers::addStagingBuffer(vulkan::Heaps heaps) {
  stagingBuffers.push_back(std::make_shared<Storage>(
      kStagingBufferSize,
      allocateTogether(device, std::array{kStagingBufferSize},
                       vulkan::Buffer::Location::Host, heaps)[0]));
}

/// Makes an idle staging buffer the current one.
void Transfers::changeStagingBuffer() {
  if (!isIdle(*stagingBuffers.front()) &&
      stagingBuffers.size() < kMaxStagingBuffers) {
    try {
      return addStagingBuffer(vulkan::Heaps::Best);
    } catch (const vulkan::OutOfMemory &) {
      // It would only have saved the wait.
    }
  }
  submitter.getQueue().wait(stagingBuffers.front()->memory->lastUse);
  std::ranges::rotate(stagingBuffers, stagingBuffers.begin() + 1);
}

void Transfers::trim() {
  stagingBuffers.erase(stagingBuffers.begin(), stagingBuffers.end() - 1);
}

/// Takes up to `size` bytes of a staging buffer, for a command of `batch`.
Transfers::Piece Transfers::stage(uint64_t size) {
  bool isFull = used == kStagingBufferSize;
  if (isFull || batch.commands.size() >= kMaxCommands)
    submit();
  // Start the buffer again if it is idle. Transfers that repeat then have the
  // same commands each time, which need not be recorded again.
  if (batch.commands.empty() && isIdle(*stagingBuffers.back())) {
    used = 0;
  } else if (isFull) {
    changeStagingBuffer();
    used = 0;
  }
  size = std::min(size, kStagingBufferSize - used);
  Piece piece{used,
              stagingBuffers.back()->memory->getBytes().subspan(used, size)};
  used = alignTo(used + size, bundle::kArrayPadding);
  return piece;
}

void Transfers::write(const StorageRef &storage, uint64_t offset,
                      std::span<const std::byte> bytes) {
  vulkan::Queue &queue = submitter.getQueue();
  queue.poll();
  std::span<std::byte> mapped = storage->memory->getBytes();
  if (!mapped.empty() && !storage->isExposed && !batch.writes(storage) &&
      queue.hasFinished(storage->memory->lastUse)) {
    copyBytes(bytes, mapped.subspan(offset));
    return;
  }
  while (!bytes.empty()) {
    Piece piece = stage(bytes.size());
    size_t size = piece.bytes.size();
    copyBytes(bytes.first(size), piece.bytes);
    batch.addCopy(stagingBuffers.back(), piece.offset, storage, offset, size);
    bytes = bytes.subspan(size);
    offset += size;
  }
}

void Transfers::clear(const StorageRef &storage) {
  if (batch.commands.size() >= kMaxCommands)
    submit();
  batch.addZero(storage, getPaddedSize(storage->size));
}

void Transfers::submit() {
  if (batch.commands.empty())
    return;
  Batch submitted = batch.take();
  std::vector<vulkan::BufferOffset> places;
  places.reserve(submitted.entries.size());
  for (const Batch::Entry &entry : submitted.entries)
    places.push_back({entry.memory->buffer.get(), entry.memory->offset});
  vulkan::SubmissionCounts uncounted;
  submitted.submit(submitter, places, nullptr, uncounted);
}

void Transfers::read(const StorageRef &storage, uint64_t offset,
                     std::span<std::byte> bytes) {
  submit();
  vulkan::Queue &queue = submitter.getQueue();
  const Memory &memory = *storage->memory;
  if (memory.buffer->isCached() && !storage->isExposed) {
    queue.wait(memory.lastWrite);
    copyBytes(memory.getBytes().subspan(offset, bytes.size()), bytes);
    return;
  }
  while (!bytes.empty()) {
    Piece piece = stage(bytes.size());
    size_t size = piece.bytes.size();
    batch.addCopy(storage, offset, stagingBuffers.back(), piece.offset, size);
    submit();
    queue.waitForAll();
    copyBytes(piece.bytes, bytes);
    bytes = bytes.subspan(size);
    offset += size;
  }
}
