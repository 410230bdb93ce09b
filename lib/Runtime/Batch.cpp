//===- Batch.cpp - Commands that wait to be submitted ---------------------===//

#include "Runtime/Batch.h"

#include <algorithm>

using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;

/// Returns the index of the storage's entry, or else the number of entries.
size_t Batch::find(const StorageRef &storage) const {
  auto isItsEntry = [&](const Entry &entry) {
    return !entry.storage.owner_before(storage) &&
           !storage.owner_before(entry.storage);
  };
  if (kind == Kind::Transfers)
    return std::ranges::find_if(entries, isItsEntry) - entries.begin();
  size_t index = storage->lastEntry;
  return index < entries.size() && isItsEntry(entries[index]) ? index
                                                              : entries.size();
}

vulkan::Operand Batch::addOperand(const StorageRef &storage, uint64_t offset,
                                  uint64_t size, bool isWritten) {
  size_t index = find(storage);
  if (index == entries.size())
    entries.push_back({storage, 0, storage->memory, !storage->memory});
  if (kind == Kind::Call)
    storage->lastEntry = index;
  entries[index].size = storage->size;
  isExposed |= storage->isExposed;
  if (isWritten) {
    entries[index].isWritten = true;
    storage->isModified = true;
    storage->hostCopy.clear();
  }
  return {index, offset, size, isWritten};
}

void Batch::addCopy(const StorageRef &source, uint64_t sourceOffset,
                    const StorageRef &target, uint64_t targetOffset,
                    uint64_t size) {
  commands.push_back({vulkan::Command::Kind::Copy,
                      {addOperand(source, sourceOffset, size, false),
                       addOperand(target, targetOffset, size, true)}});
}

void Batch::addZero(const StorageRef &storage, uint64_t size) {
  commands.push_back(
      {vulkan::Command::Kind::Zero, {addOperand(storage, 0, size, true)}});
}

void Batch::truncate(size_t commandCount, size_t entryCount) {
  commands.erase(commands.begin() + ptrdiff_t(commandCount), commands.end());
  entries.erase(entries.begin() + ptrdiff_t(entryCount), entries.end());
}

Batch Batch::take() {
  // The next batch is usually like this one.
  Batch next(kind);
  next.commands.reserve(commands.size());
  next.entries.reserve(entries.size());
  return std::exchange(*this, std::move(next));
}

bool Batch::writes(const StorageRef &storage) const {
  size_t index = find(storage);
  return index < entries.size() && entries[index].isWritten;
}

void Batch::submit(vulkan::Submitter &submitter,
                   std::span<const vulkan::BufferOffset> places,
                   std::shared_ptr<const void> code,
                   vulkan::SubmissionCounts &counts,
                   std::vector<uint64_t> *ticks) const {
  auto owned = std::make_shared<std::vector<std::shared_ptr<const void>>>();
  owned->push_back(std::move(code));
  for (const vulkan::BufferOffset &place : places)
    if (place.buffer != owned->back().get())
      owned->push_back(place.buffer->shared_from_this());

  auto noteUses = [&] {
    vulkan::Ticket last = submitter.getQueue().getLastTicket();
    for (const Entry &entry : entries) {
      if (!entry.memory)
        continue;
      entry.memory->lastUse = last;
      if (entry.isWritten)
        entry.memory->lastWrite = last;
    }
  };
  try {
    if (ticks || isExposed || !submitter.tryGather(commands, places, owned))
      submitter.submit(commands, places, owned, counts, ticks);
  } catch (...) {
    noteUses();
    throw;
  }
  noteUses();
}
