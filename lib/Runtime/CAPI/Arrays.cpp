//===- Arrays.cpp - The C API of arrays -----------------------------------===//

#include "Runtime/CAPI/Handles.h"

using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;
using bundle::ElementType;

static_assert(TOSPIRV_INDEX == int(ElementType::Index) &&
              TOSPIRV_COMPLEX_F16 == int(ElementType::ComplexF16) &&
              TOSPIRV_F8E8M0FNU == int(bundle::kLastElementType));

/// Returns an array of `type` without storage.
static TypedArray describeArray(const tospirv_type &type) {
  if (unsigned(type.element) > unsigned(bundle::kLastElementType))
    fail("there is no element type ", int(type.element));
  auto element = ElementType(type.element);
  auto shape = require(type.shape, type.rank, "shape");
  return {element,
          {nullptr, {shape.begin(), shape.end()}, getElementSize(element)}};
}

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
    // Without data, the application may fill it from a queue of its own.
    bool hasData = data || size != 0;
    tospirv_array created{
        executor,
        executor->createArray(typed.type, typed.array.shape, hasData)};
    if (hasData)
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
    auto memory = std::make_shared<Memory>(Memory{
        std::make_shared<vulkan::Buffer>(executor->getDevice(), range.buffer),
        range.offset, getPaddedSize(size)});
    typed.array.storage = std::make_shared<Storage>(size, memory);
    typed.array.storage->isExposed = true;
    *array = new tospirv_array{executor, std::move(typed), memory};
  });
}

void tospirv_array_destroy(tospirv_array *array) {
  // The application is free to destroy its buffer next.
  if (array && array->borrowed)
    array->executor->getQueue().drain(array->borrowed->lastUse);
  delete array;
}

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
  // The application's own commands must come after those that are gathered.
  if (tospirv_error *error =
          guard([&] { array->executor->getQueue().keepPromise(); })) {
    tospirv_error_destroy(error);
    return {};
  }
  Storage &storage = *array->typed.array.storage;
  storage.isExposed = true;
  storage.hostCopy.clear();
  return {storage.memory->buffer->get(), storage.memory->offset,
          getPaddedSize(storage.size)};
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

tospirv_error *tospirv_array_is_ready(const tospirv_array *array, bool *ready) {
  return guard([&] {
    checkNotConsumed(require(array, "array").typed);
    require(ready, "ready") =
        array->executor->isReady(*array->typed.array.storage);
  });
}
