//===- Program.cpp - A bundle loaded on a device --------------------------===//

#include "Runtime/Program.h"
#include "Runtime/Compilation.h"
#include "Runtime/Constants.h"
#include "Runtime/Pipelines.h"
#include "Runtime/Variants.h"
#include "Support/Error.h"

#include <algorithm>

namespace fs = std::filesystem;
using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;

Program::Program(std::shared_ptr<Executor> owner, const bundle::Reader &reader,
                 bundle::Manifest manifest, const fs::path &cacheDirectory)
    : executor(std::move(owner)), loaded(std::make_shared<Loaded>()) {
  vulkan::Device &device = *executor->getDevice();
  auto &[variant, resources, functions] = *loaded;
  variant =
      std::move(manifest.variants[chooseVariant(manifest, device.getTarget())]);
  resources.pipelines = loadPipelines(device, reader, variant, cacheDirectory);
  Compilation compilation(device, variant, resources.pipelines);
  for (const bundle::Function &function : variant.functions)
    functions.emplace_back(function.body, function.arguments.size());
  for (const bundle::Procedure &procedure : variant.procedures)
    resources.procedures.emplace_back(procedure.body, procedure.arrays);
  loadConstants(*executor, reader, manifest.constants, variant, resources,
                loaded);
  compilation.finish();
  for (const StorageRef &constant : resources.constants) {
    constants.insert(constant.get());
    constantBytes += constant ? constant->size : 0;
  }
}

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
  const Memory &x = *a.memory, &y = *b.memory;
  return a.size != 0 && b.size != 0 && x.buffer->get() == y.buffer->get() &&
         x.offset < y.offset + b.size && y.offset < x.offset + a.size;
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
  Outcomes::checkUsable(*argument.array.storage);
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
                                      std::span<const TypedArray> arguments,
                                      CallMode mode) {
  const bundle::Function &function = getFunction(getVariant(), name);
  checkArgumentCount(function, arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i)
    withContext(concat("argument ", i, " of '", name, "'"), [&] {
      checkArgument(function.arguments[i], arguments[i], arguments);
    });
  std::vector<TypedArray> results;
  std::shared_ptr<const Outcome> outcome = executor->runCall(
      function.name, loaded, mode, [&] { results = run(function, arguments); });
  for (size_t i = 0; i < arguments.size(); ++i)
    if (function.arguments[i].isMutable)
      arguments[i].array.storage->updater = outcome;
  for (const TypedArray &result : results)
    result.array.storage->origin = outcome;
  return results;
}

std::vector<TypedArray> Program::run(const bundle::Function &function,
                                     std::span<const TypedArray> arguments) {
  // A schedule may return an argument, a constant, or one array twice. But the
  // caller may write to a result, and a later call may write to an argument or
  // a global, so such a result is copied.
  std::set<StorageRef> taken;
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
  arrays =
      interpret(loaded->functions[&function - getVariant().functions.data()],
                loaded->resources, *executor, arrays);

  std::vector<TypedArray> results;
  for (Array &array : arrays) {
    const bundle::Parameter &parameter = function.results[results.size()];
    withContext(concat("result ", results.size(), " of '", function.name, "'"),
                [&] {
                  if (array.elementSize != getElementSize(parameter.type))
                    fail("its elements have ", array.elementSize, " bytes");
                  checkType(parameter, array.shape, parameter.type);
                });
    if (constants.contains(array.storage.get()) ||
        !taken.insert(array.storage).second)
      detach(*executor, array);
    executor->materialize(array.storage);
    results.push_back({parameter.type, std::move(array)});
  }
  return results;
}
