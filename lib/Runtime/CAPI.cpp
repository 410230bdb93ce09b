//===- CAPI.cpp - The runtime's C API -------------------------------------===//
//
// Each handle wraps a C++ object. Arrays and programs share ownership of their
// executor, and so of the device, which is why handles can be destroyed in any
// order. Each function that can fail runs inside `guard`.
//
//===----------------------------------------------------------------------===//

// First, since it configures the Vulkan headers.
#include "Runtime/Vulkan/Vulkan.h"

#include "Bundle/Bundle.h"
#include "ConvertToSPIRV/RuntimeVulkan.h"
#include "Runtime/Program.h"
#include "Support/Error.h"
#include "Support/Files.h"

#include <cstdio>

using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;
using bundle::ElementType;

static_assert(TOSPIRV_INDEX == int(ElementType::Index) &&
              TOSPIRV_COMPLEX_F16 == int(ElementType::ComplexF16) &&
              TOSPIRV_F8E8M0FNU == int(bundle::kLastElementType));

// NOLINTBEGIN(readability-identifier-naming)
struct tospirv_error {
  std::string message;
};

struct tospirv_device {
  std::shared_ptr<Executor> executor;
  std::string target;
};

struct tospirv_array {
  std::shared_ptr<Executor> executor;
  /// It has no storage once a call has consumed it.
  TypedArray typed;
};

struct tospirv_program {
  Program program;
  /// For each function, the types of its arguments and then of its results. A
  /// `tospirv_signature` points into these.
  std::map<const bundle::Function *, std::vector<tospirv_type>> types = {};
};
// NOLINTEND(readability-identifier-naming)

//===----------------------------------------------------------------------===//
// Errors
//===----------------------------------------------------------------------===//

/// Returns the error to report when there is no memory to make one. It is
/// static, and is never deleted.
static tospirv_error *getOutOfMemoryError() {
  // The message is short enough for `std::string` to hold without allocating.
  static tospirv_error error{"out of memory"};
  return &error;
}

/// Runs `body`, and returns any exception as an error. The outer `try` is for
/// when making that error runs out of memory too.
template <typename Body>
static tospirv_error *guard(Body body) noexcept {
  try {
    try {
      body();
      return nullptr;
    } catch (const std::bad_alloc &) {
      throw;
    } catch (const std::exception &error) {
      return new tospirv_error{error.what()};
    }
  } catch (const std::bad_alloc &) {
    return getOutOfMemoryError();
  }
}

/// Returns `*pointer`, or fails with the argument's `name` if it is null.
template <typename T>
static T &require(T *pointer, const char *name) {
  if (!pointer)
    fail("'", name, "' is null");
  return *pointer;
}

/// The same for `count` elements. If there are none, the pointer may be null.
template <typename T>
static std::span<T> require(T *pointer, size_t count, const char *name) {
  return {count == 0 ? nullptr : &require(pointer, name), count};
}

const char *tospirv_error_message(const tospirv_error *error) {
  return error ? error->message.c_str() : "no error";
}

void tospirv_error_destroy(tospirv_error *error) {
  if (error != getOutOfMemoryError())
    delete error;
}

//===----------------------------------------------------------------------===//
// Devices
//===----------------------------------------------------------------------===//

static tospirv_device *wrap(const std::shared_ptr<vulkan::Device> &device) {
  auto executor = std::make_shared<Executor>(device);
  executor->setPrintHandler([](std::string_view text) {
    fwrite(text.data(), 1, text.size(), stdout);
  });
  return new tospirv_device{executor, printTarget(device->getTarget())};
}

tospirv_error *tospirv_device_create(uint32_t index, tospirv_device **device) {
  return guard([&] {
    require(device, "device");
    // Any bundle may be loaded later, so enable all that a kernel could use.
    vulkan::PhysicalDevice physical = vulkan::getDevice(index);
    const TargetDescription &target = physical.target;
    vulkan::FeatureNames all(target.capabilities.begin(),
                             target.capabilities.end());
    all.insert(target.extensions.begin(), target.extensions.end());
    if (!target.getSubgroupSizes().empty())
      all.insert(vulkan::kFullSubgroups);
    *device = wrap(std::make_shared<vulkan::Device>(std::move(physical), all));
  });
}

tospirv_error *tospirv_device_wrap(const tospirv_vulkan_device *vulkan,
                                   tospirv_device **device) {
  return guard([&] {
    require(vulkan, "vulkan");
    require(device, "device");
    if (!vulkan->get_instance_proc_addr || !vulkan->instance ||
        !vulkan->physical_device || !vulkan->device || !vulkan->queue)
      fail("a handle in 'vulkan' is null");
    const VkDeviceCreateInfo noFeatures = vk::DeviceCreateInfo();
    vulkan::PhysicalDevice physical(
        std::make_shared<vulkan::Instance>(vulkan->get_instance_proc_addr,
                                           vulkan->instance,
                                           vulkan->api_version),
        vulkan->physical_device,
        vulkan->create_info ? vulkan->create_info : &noFeatures);
    *device = wrap(
        std::make_shared<vulkan::Device>(std::move(physical), vulkan->device,
                                         vulkan->queue_family, vulkan->queue));
  });
}

void tospirv_device_destroy(tospirv_device *device) { delete device; }

const char *tospirv_device_target(const tospirv_device *device) {
  return device ? device->target.c_str() : "";
}

tospirv_error *tospirv_device_set_print_handler(tospirv_device *device,
                                                tospirv_print_handler handler,
                                                void *context) {
  return guard([&] {
    Executor::PrintHandler print;
    if (handler)
      print = [=](std::string_view text) {
        handler(context, std::string(text).c_str(), text.size());
      };
    require(device, "device").executor->setPrintHandler(std::move(print));
  });
}

//===----------------------------------------------------------------------===//
// Arrays
//===----------------------------------------------------------------------===//

static tospirv_type wrap(ElementType element, const Shape &shape) {
  return {tospirv_element(element), shape.size(), shape.data()};
}

/// Returns an array of `type` without storage.
static TypedArray describeArray(const tospirv_type &type) {
  if (unsigned(type.element) > unsigned(bundle::kLastElementType))
    fail("there is no element type ", int(type.element));
  auto element = ElementType(type.element);
  auto shape = require(type.shape, type.rank, "shape");
  return {element,
          {nullptr, {shape.begin(), shape.end()}, getElementSize(element)}};
}

static const char *const kConsumed =
    "was given up, and an earlier call has consumed it";

static void checkNotConsumed(const TypedArray &typed) {
  if (!typed.array.storage)
    fail("the array ", kConsumed);
}

static void checkSize(const TypedArray &typed, size_t size) {
  checkNotConsumed(typed);
  if (size != typed.array.getByteSize())
    fail("an array of ", formatType(typed.array.shape, typed.type), " has ",
         typed.array.getByteSize(), " bytes, not ", size);
}

static void upload(tospirv_array &array, const void *data, size_t size) {
  checkSize(array.typed, size);
  array.executor->upload(
      array.typed.array.storage,
      require(static_cast<const std::byte *>(data), size, "data"));
}

tospirv_error *tospirv_array_create(tospirv_device *device, tospirv_type type,
                                    const void *data, size_t size,
                                    tospirv_array **array) {
  return guard([&] {
    const auto &executor = require(device, "device").executor;
    require(array, "array");
    TypedArray typed = describeArray(type);
    tospirv_array created{executor,
                          executor->createArray(typed.type, typed.array.shape)};
    if (data || size != 0)
      upload(created, data, size);
    *array = new tospirv_array(std::move(created));
  });
}

tospirv_error *tospirv_array_wrap(tospirv_device *device, tospirv_type type,
                                  VkDescriptorBufferInfo range,
                                  tospirv_array **array) {
  return guard([&] {
    const auto &executor = require(device, "device").executor;
    require(array, "array");
    TypedArray typed = describeArray(type);
    uint64_t size = typed.array.getByteSize();
    uint64_t alignment = executor->getDevice()->getArrayAlignment();
    if (!range.buffer)
      fail("'buffer' is null");
    if (range.offset % alignment != 0)
      fail("the offset ", range.offset, " is not a multiple of ", alignment);
    if (range.range == VK_WHOLE_SIZE || range.range < getPaddedSize(size))
      fail("an array of ", formatType(typed.array.shape, typed.type),
           " needs an explicit range of at least ", getPaddedSize(size),
           " bytes");
    typed.array.storage = std::make_shared<Storage>(
        size,
        std::make_shared<vulkan::Buffer>(executor->getDevice(), range.buffer),
        range.offset);
    typed.array.storage->isExposed = true;
    *array = new tospirv_array{executor, std::move(typed)};
  });
}

void tospirv_array_destroy(tospirv_array *array) { delete array; }

tospirv_error *tospirv_array_give_up(tospirv_array *array) {
  return guard([&] {
    checkNotConsumed(require(array, "array").typed);
    array->typed.isGivenUp = true;
  });
}

tospirv_type tospirv_array_type(const tospirv_array *array) {
  return array ? wrap(array->typed.type, array->typed.array.shape)
               : tospirv_type();
}

size_t tospirv_array_size(const tospirv_array *array) {
  return array ? array->typed.array.getByteSize() : 0;
}

VkDescriptorBufferInfo tospirv_array_range(tospirv_array *array) {
  if (!array || !array->typed.array.storage)
    return {};
  Storage &storage = *array->typed.array.storage;
  storage.isExposed = true;
  storage.hostCopy.clear();
  return {storage.buffer->get(), storage.offset, getPaddedSize(storage.size)};
}

tospirv_error *tospirv_array_write(tospirv_array *array, const void *data,
                                   size_t size) {
  return guard([&] { upload(require(array, "array"), data, size); });
}

tospirv_error *tospirv_array_read(const tospirv_array *array, void *data,
                                  size_t size) {
  return guard([&] {
    checkSize(require(array, "array").typed, size);
    array->executor->download(
        array->typed.array.storage, 0,
        require(static_cast<std::byte *>(data), size, "data"));
  });
}

//===----------------------------------------------------------------------===//
// Programs
//===----------------------------------------------------------------------===//

tospirv_error *tospirv_program_load(tospirv_device *device,
                                    const char *directory,
                                    tospirv_program **program) {
  return guard([&] {
    require(device, "device");
    require(directory, "directory");
    require(program, "program");
    DirectoryLock lock(directory, DirectoryLock::Read);
    std::unique_ptr<tospirv_program> loaded(
        new tospirv_program{{device->executor, directory,
                             unwrap(bundle::readManifest(directory))}});
    for (const auto &function : loaded->program.getVariant().functions) {
      std::vector<tospirv_type> &types = loaded->types[&function];
      for (const auto *parameters : {&function.arguments, &function.results})
        for (const bundle::Parameter &parameter : *parameters)
          types.push_back(wrap(parameter.type, parameter.shape));
    }
    *program = loaded.release();
  });
}

void tospirv_program_destroy(tospirv_program *program) { delete program; }

static const bundle::Function &getFunction(const tospirv_program *program,
                                           const char *name) {
  return getFunction(require(program, "program").program.getVariant(),
                     &require(name, "function"));
}

tospirv_error *tospirv_program_signature(const tospirv_program *program,
                                         const char *function,
                                         tospirv_signature *signature) {
  return guard([&] {
    const bundle::Function &found = getFunction(program, function);
    const tospirv_type *types = program->types.at(&found).data();
    size_t count = found.arguments.size();
    require(signature, "signature") = {count, types, found.results.size(),
                                       types + count};
  });
}

namespace {
/// Takes the storage of the arguments that are given up, however a call ends.
struct Consumer {
  ~Consumer() {
    for (tospirv_array *array : arguments)
      if (array && array->typed.isGivenUp)
        array->typed.array.storage = nullptr;
  }

  /// A copy, since the caller's list may also be where the results go.
  std::vector<tospirv_array *> arguments;
};
} // namespace

tospirv_error *
tospirv_program_call(tospirv_program *program, const char *function,
                     tospirv_array *const *arguments, size_t argumentCount,
                     tospirv_array **results, size_t resultCount) {
  return guard([&] {
    auto passed = require(arguments, argumentCount, "arguments");
    Consumer consumer{{passed.begin(), passed.end()}};
    size_t expected = getFunction(program, function).results.size();
    if (resultCount != expected)
      fail("'", function, "' has ", expected,
           expected == 1 ? " result" : " results", ", not ", resultCount);
    require(results, resultCount, "results");
    const auto &executor = program->program.getExecutor();
    std::vector<TypedArray> arrays;
    for (tospirv_array *array : passed) {
      if (!array || array->executor != executor)
        fail("argument ", arrays.size(), " of '", function,
             "' is not an array of the program's device");
      if (!array->typed.array.storage)
        fail("argument ", arrays.size(), " of '", function, "' ", kConsumed);
      arrays.push_back(array->typed);
    }

    std::vector<std::unique_ptr<tospirv_array>> owned;
    for (TypedArray &result : program->program.call(function, arrays))
      owned.push_back(std::make_unique<tospirv_array>(
          tospirv_array{executor, std::move(result)}));
    for (size_t i = 0; i < resultCount; ++i)
      results[i] = owned[i].release();
  });
}
