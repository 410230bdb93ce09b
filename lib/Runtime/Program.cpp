//===- Program.cpp - A bundle loaded on a device --------------------------===//

#include "Runtime/Program.h"
#include "Runtime/Compilation.h"
#include "Runtime/Pipelines.h"
#include "Runtime/Variants.h"
#include "Support/Checksum.h"
#include "Support/Error.h"

#include <algorithm>
#include <map>

namespace fs = std::filesystem;
using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;

/// The initializer's commands are run whenever it has uploaded this many bytes,
/// or constants, since then. Each is an allocation, of which a device may allow
/// only 4096.
constexpr uint64_t kMaxPassingBytes = uint64_t(64) << 20;
constexpr size_t kMaxPassingCount = 64;

//===----------------------------------------------------------------------===//
// Loading
//===----------------------------------------------------------------------===//

Program::Program(std::shared_ptr<Executor> owner, const bundle::Reader &reader,
                 bundle::Manifest manifest, const fs::path &cacheDirectory)
    : executor(std::move(owner)) {
  vulkan::Device &device = *executor->getDevice();
  variant =
      std::move(manifest.variants[chooseVariant(manifest, device.getTarget())]);
  resources.pipelines = loadPipelines(device, reader, variant, cacheDirectory);
  Compilation compilation(device, variant, resources.pipelines);
  for (const bundle::Function &function : variant.functions)
    functions.emplace_back(function.body);
  for (const bundle::Procedure &procedure : variant.procedures)
    resources.procedures.emplace_back(procedure.body);
  loadLasting(reader, manifest.constants);
  if (variant.initializer)
    runInitializer(reader, manifest.constants);
  compilation.finish();
}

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

/// A constant goes straight from its file to the staging buffer, so no large
/// one is ever whole in host memory.
static void upload(Executor &executor, const std::shared_ptr<Storage> &storage,
                   const bundle::Reader &reader,
                   const bundle::Constant &constant) {
  Contents file = reader.open(constant.file);
  uint64_t done = 0;
  Checksum checksum;
  executor.upload(storage, [&](std::span<std::byte> piece) {
    file.read(done, piece);
    done += piece.size();
    checksum.add(piece);
  });
  if (constant.checksum.value_or(checksum.get()) != checksum.get())
    fail("'", reader.describe(constant.file),
         "' is damaged: its checksum is not the manifest's");
}

/// Uploads the constants of `indices`, which then share blocks of memory.
static std::vector<std::shared_ptr<Storage>>
loadConstants(Executor &executor, const bundle::Reader &reader,
              std::span<const bundle::Constant> constants,
              const std::set<size_t> &indices) {
  std::vector<uint64_t> sizes;
  for (size_t i : indices) {
    checkSize(reader, constants[i]);
    sizes.push_back(constants[i].size);
  }
  auto storages = allocateTogether(executor.getDevice(), sizes);
  std::vector<std::shared_ptr<Storage>> zeros;
  for (auto storage = storages.begin(); size_t i : indices) {
    if (constants[i].file.empty())
      zeros.push_back(*storage++);
    else
      upload(executor, *storage++, reader, constants[i]);
  }
  executor.clear(zeros);
  return storages;
}

/// Uploads the constants that calls use.
void Program::loadLasting(const bundle::Reader &reader,
                          std::span<const bundle::Constant> constants) {
  std::set<size_t> lasting;
  for (const bundle::Function &function : variant.functions)
    collectConstants(function.body, lasting);
  for (const bundle::Procedure &procedure : variant.procedures)
    collectConstants(procedure.body, lasting);
  resources.constants.resize(constants.size());
  auto storages = loadConstants(*executor, reader, constants, lasting);
  for (auto storage = storages.begin(); size_t i : lasting) {
    resources.constants[i] = *storage++;
    constantBytes += constants[i].size;
  }
}

/// An initializer may make a copy of all weights in another order. So that the
/// device need not hold both, a constant that only the initializer uses is
/// uploaded when it is named, and freed once the commands that read it have
/// run.
void Program::runInitializer(const bundle::Reader &reader,
                             std::span<const bundle::Constant> constants) {
  std::map<size_t, std::weak_ptr<Storage>> passing;
  uint64_t bytes = 0;
  size_t count = 0;
  resources.loadConstant = [&](size_t index) {
    if (std::shared_ptr<Storage> storage = passing[index].lock())
      return storage;
    bytes += constants[index].size;
    if (bytes > kMaxPassingBytes || ++count > kMaxPassingCount) {
      executor->flush();
      bytes = constants[index].size;
      count = 1;
    }
    auto storage = loadConstants(*executor, reader, constants, {index})[0];
    passing[index] = storage;
    return storage;
  };
  withContext("the initializer", [&] {
    executor->runBatch([&] {
      interpret(Routine(*variant.initializer), resources, *executor, {});
    });
  });
  resources.loadConstant = nullptr;
}

//===----------------------------------------------------------------------===//
// Calling
//===----------------------------------------------------------------------===//

const bundle::Function &runtime::getFunction(const bundle::Variant &variant,
                                             std::string_view name) {
  auto found =
      std::ranges::find(variant.functions, name, &bundle::Function::name);
  if (found != variant.functions.end())
    return *found;
  if (variant.functions.empty())
    fail("there is no function '", name, "'; the bundle has only kernels");
  fail("there is no function '", name, "'; the functions are ",
       join(variant.functions, ", ",
            [](const auto &function) { return "'" + function.name + "'"; }));
}

void runtime::checkArgumentCount(const bundle::Function &function,
                                 size_t count) {
  size_t expected = function.arguments.size();
  if (count != expected)
    fail("'", function.name, "' takes ", expected,
         expected == 1 ? " argument (" : " arguments (",
         join(function.arguments, ", ",
              [](const bundle::Parameter &parameter) {
                return formatType(parameter.shape, parameter.type);
              }),
         "), but was given ", count);
}

static bool overlap(const Storage &a, const Storage &b) {
  return a.size != 0 && b.size != 0 && a.buffer->get() == b.buffer->get() &&
         a.offset < b.offset + b.size && b.offset < a.offset + a.size;
}

/// `argument` is an element of `arguments`. Returns the number of another that
/// shares bytes with it, if any does.
static std::optional<size_t>
findOverlap(const TypedArray &argument, std::span<const TypedArray> arguments) {
  for (size_t i = 0; i < arguments.size(); ++i)
    if (&arguments[i] != &argument &&
        overlap(*argument.array.storage, *arguments[i].array.storage))
      return i;
  return std::nullopt;
}

/// Kernels are compiled on the assumption that a mutable argument shares no
/// bytes with another.
static void checkArgument(const bundle::Parameter &parameter,
                          const TypedArray &argument,
                          std::span<const TypedArray> arguments) {
  checkType(parameter, argument.array.shape, argument.type);
  if (parameter.isMutable)
    if (std::optional<size_t> other = findOverlap(argument, arguments))
      fail("it is mutable and overlaps argument ", *other);
}

/// Whether nobody but the call can see the storage of `argument` any more. The
/// application may still refer to one whose buffer it has.
static bool belongsToCall(const TypedArray &argument,
                          std::span<const TypedArray> arguments) {
  return argument.isGivenUp && !argument.array.storage->isExposed &&
         !findOverlap(argument, arguments);
}

/// Gives `array` new storage with the same contents.
static void detach(Executor &executor, Array &array) {
  auto copy = std::make_shared<Storage>(array.storage->size);
  executor.copy(array.storage, 0, copy, 0, copy->size);
  array.storage = std::move(copy);
}

std::vector<TypedArray> Program::call(std::string_view name,
                                      std::span<const TypedArray> arguments) {
  const bundle::Function &function = getFunction(variant, name);
  checkArgumentCount(function, arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i)
    withContext(concat("argument ", i, " of '", name, "'"), [&] {
      checkArgument(function.arguments[i], arguments[i], arguments);
    });
  std::vector<TypedArray> results;
  executor->runBatch([&] { results = run(function, arguments); });
  return results;
}

std::vector<TypedArray> Program::run(const bundle::Function &function,
                                     std::span<const TypedArray> arguments) {
  // A schedule may return an argument, a constant, or one array twice. But the
  // caller may write to a result, and a later call may write to an argument or
  // a global, so such a result is copied.
  std::set<std::shared_ptr<Storage>> taken(resources.constants.begin(),
                                           resources.constants.end());
  std::vector<Array> arrays;
  for (const TypedArray &argument : arguments) {
    bool isWritable = function.arguments[arrays.size()].isWritable;
    arrays.push_back(argument.array);
    if (belongsToCall(argument, arguments))
      continue;
    taken.insert(argument.array.storage);
    if (isWritable)
      detach(*executor, arrays.back());
  }
  arrays = interpret(functions[&function - variant.functions.data()], resources,
                     *executor, arrays);

  std::vector<TypedArray> results;
  for (Array &array : arrays) {
    const bundle::Parameter &parameter = function.results[results.size()];
    withContext(concat("result ", results.size(), " of '", function.name, "'"),
                [&] {
                  if (array.elementSize != getElementSize(parameter.type))
                    fail("its elements have ", array.elementSize, " bytes");
                  checkType(parameter, array.shape, parameter.type);
                });
    if (!taken.insert(array.storage).second)
      detach(*executor, array);
    executor->materialize(array.storage);
    results.push_back({parameter.type, std::move(array)});
  }
  return results;
}
