//===- Constants.cpp - Uploading a program's constants --------------------===//

#include "Runtime/Constants.h"
#include "Support/Checksum.h"
#include "Support/Error.h"

#include <set>

using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;

/// The initializer's commands are submitted whenever it has uploaded this many
/// bytes, or constants, since then. Each is an allocation, of which a device
/// may allow only 4096.
constexpr uint64_t kMaxPassingBytes = uint64_t(32) << 20;
constexpr size_t kMaxPassingCount = 64;

static void collectConstants(const bundle::Block &block,
                             std::set<size_t> &indices) {
  for (const bundle::Step &step : block.steps) {
    if (step.op == bundle::Opcode::Constant)
      indices.insert(step.index);
    for (const bundle::Block &nested : step.blocks)
      collectConstants(nested, indices);
  }
}

static void checkSize(const bundle::Reader &reader,
                      const bundle::Constant &constant) {
  if (constant.file.empty()) {
    // An array has at most 2^31 elements of 16 bytes. No file bounds this size,
    // and a larger one could overflow when it is aligned.
    if (constant.size > uint64_t(1) << 35)
      fail("a constant of ", constant.size, " zero bytes is too large");
    return;
  }
  uint64_t size = reader.open(constant.file).size();
  if (size != constant.size)
    fail("'", reader.describe(constant.file), "' has ", size,
         " bytes, but the manifest says ", constant.size);
}

/// A constant is read a piece at a time, so no large one is ever whole in host
/// memory, and the device copies one piece while the host reads the next.
static void upload(Executor &executor, const StorageRef &storage,
                   const bundle::Reader &reader,
                   const bundle::Constant &constant) {
  if (constant.file.empty())
    return executor.startClear(storage);
  uint64_t done = 0;
  Checksum checksum;
  // The slice keeps a file that has grown meanwhile within the storage.
  reader.open(constant.file)
      .slice(0, constant.size)
      .forEachPiece([&](std::span<const std::byte> piece) {
        checksum.add(piece);
        executor.startUpload(storage, done, piece);
        done += piece.size();
      });
  if (constant.checksum.value_or(checksum.get()) != checksum.get())
    fail("'", reader.describe(constant.file),
         "' is damaged: its checksum is not the manifest's");
}

/// Uploads the constants of `indices`, which then share buffers.
static std::vector<StorageRef>
uploadTogether(Executor &executor, const bundle::Reader &reader,
               std::span<const bundle::Constant> constants,
               const std::set<size_t> &indices) {
  std::vector<uint64_t> sizes;
  for (size_t i : indices) {
    checkSize(reader, constants[i]);
    sizes.push_back(constants[i].size);
  }
  std::vector<StorageRef> storages = executor.createTogether(sizes);
  for (auto storage = storages.begin(); size_t i : indices)
    upload(executor, *storage++, reader, constants[i]);
  return storages;
}

/// An initializer may make a copy of all weights in another order. So that the
/// device need not hold both, a constant that only the initializer uses is
/// uploaded when it is named, and freed once the commands that read it have
/// run. One that it has written to is kept, since its file is out of date.
static void runInitializer(Executor &executor, const bundle::Reader &reader,
                           std::span<const bundle::Constant> constants,
                           const bundle::Block &initializer,
                           Resources &resources) {
  std::map<size_t, StorageRef> passing;
  uint64_t bytes = 0;
  size_t count = 0;
  resources.loadConstant = [&](size_t index) {
    if (auto found = passing.find(index); found != passing.end())
      return found->second;
    bytes += constants[index].size;
    if (bytes > kMaxPassingBytes || ++count > kMaxPassingCount) {
      executor.advance();
      // While the schedule has a constant, it may yet write to it.
      std::erase_if(passing, [](const auto &entry) {
        return entry.second.use_count() == 1 && !entry.second->isModified;
      });
      bytes = constants[index].size;
      count = 1;
    }
    StorageRef storage =
        uploadTogether(executor, reader, constants, {index})[0];
    storage->isModified = false;
    return passing[index] = storage;
  };
  Routine routine(initializer, 0);
  interpret(routine, resources, executor, {});
  resources.loadConstant = nullptr;
  executor.flush();
}

void runtime::loadConstants(Executor &executor, const bundle::Reader &reader,
                            std::span<const bundle::Constant> constants,
                            const bundle::Variant &variant,
                            Resources &resources,
                            const std::shared_ptr<const void> &code) {
  std::set<size_t> lasting;
  for (const bundle::Function &function : variant.functions)
    collectConstants(function.body, lasting);
  for (const bundle::Procedure &procedure : variant.procedures)
    collectConstants(procedure.body, lasting);
  resources.constants.resize(constants.size());
  // As a call, the uploads have finished when it ends, even if it fails.
  executor.runCall("", code, CallMode::Blocking, [&] {
    auto storages = uploadTogether(executor, reader, constants, lasting);
    for (auto storage = storages.begin(); size_t i : lasting)
      resources.constants[i] = *storage++;
  });
  if (!variant.initializer)
    return;
  withContext("the initializer", [&] {
    executor.runCall("", code, CallMode::Blocking, [&] {
      runInitializer(executor, reader, constants, *variant.initializer,
                     resources);
    });
  });
}
