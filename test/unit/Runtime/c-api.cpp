//===- c-api.cpp - Tests of the C API -------------------------------------===//
//
// Runs the bundles of test/lit/Runtime/Inputs/c_api.py, also on a device of the
// test's own whose calls it can make fail.
//
//===----------------------------------------------------------------------===//

#include "ConvertToSPIRV/RuntimeVulkan.h"
#include "Expect.h"
#include "HeapUse.h"

#include <complex>
#include <cstring>
#include <memory>
#include <thread>
#include <vector>

using Array = std::shared_ptr<tospirv_array>;
using Program = std::shared_ptr<tospirv_program>;
using Device = std::shared_ptr<tospirv_device>;
using Values = std::vector<int32_t>;

static std::string bundles;

static std::string takeMessage(tospirv_error *error) {
  std::string message = tospirv_error_message(error);
  tospirv_error_destroy(error);
  return message;
}

#define EXPECT_ERROR(part, ...)                                                \
  expectText(takeMessage(__VA_ARGS__), part, __LINE__)
#define EXPECT_OK(...) EXPECT_ERROR("no error", __VA_ARGS__)

static Device openDevice() {
  tospirv_device *device = nullptr;
  EXPECT_OK(tospirv_device_create(0, &device));
  return {device, tospirv_device_destroy};
}

static Program load(const Device &device, const char *name = "/plain") {
  tospirv_program *program = nullptr;
  EXPECT_OK(
      tospirv_program_load(device.get(), (bundles + name).c_str(), &program));
  return {program, tospirv_program_destroy};
}

static Array create(const Device &device, const Values &values) {
  int64_t size = int64_t(values.size());
  tospirv_array *array = nullptr;
  EXPECT_OK(tospirv_array_create(device.get(), {TOSPIRV_I32, 1, &size},
                                 values.data(), 4 * size, &array));
  return {array, tospirv_array_destroy};
}

static Values read(const Array &array) {
  Values values(tospirv_array_type(array.get()).shape[0]);
  EXPECT_OK(tospirv_array_read(array.get(), values.data(),
                               tospirv_array_size(array.get())));
  return values;
}

/// Calls a function that has one result if `result` is given, else none.
static tospirv_error *tryCall(const Program &program, const char *name,
                              const std::vector<Array> &arguments,
                              Array *result = nullptr) {
  std::vector<tospirv_array *> pointers(arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i)
    pointers[i] = arguments[i].get();
  tospirv_array *array = nullptr;
  tospirv_error *error =
      tospirv_program_call(program.get(), name, pointers.data(),
                           pointers.size(), &array, result ? 1 : 0);
  if (result)
    *result = {array, tospirv_array_destroy};
  return error;
}

static Array call(const Program &program, const char *name,
                  const std::vector<Array> &arguments) {
  Array result;
  EXPECT_OK(tryCall(program, name, arguments, &result));
  return result;
}

static void testResultsStayOnTheDevice() {
  Device device = openDevice();
  Program program = load(device, "/features");
  std::vector<Array> terms = {create(device, {0, 1}), create(device, {1, 3})};
  for (size_t i = 0; i < 6; ++i)
    terms.push_back(call(program, "add", {terms[i], terms[i + 1]}));
  // A repeated call replays its commands, and must see new contents.
  Array a = create(device, {0});
  for (int32_t i = 0; i < 3; ++i) {
    EXPECT_OK(tospirv_array_write(a.get(), &i, sizeof(i)));
    EXPECT(read(call(program, "add", {a, a})) == Values{2 * i});
    EXPECT(read(call(program, "peek", {a})) == Values{i});
  }
  device = nullptr;
  program = nullptr;
  EXPECT(read(terms[2]) == Values{1, 4} && read(terms[7]) == Values{13, 47});
}

static void testState() {
  Device device = openDevice();
  Program program = load(device);
  Array first = call(program, "count", {});
  EXPECT(read(call(program, "count", {})) == Values{3});
  EXPECT(read(first) == Values{1});
  EXPECT(read(call(load(device), "count", {})) == Values{1});

  tospirv_signature signature{};
  EXPECT_OK(tospirv_program_signature(program.get(), "peek", &signature));
  EXPECT(signature.argument_count == 1 && signature.result_count == 1);
  EXPECT(signature.arguments[0].shape[0] == -1 &&
         signature.results[0].shape[0] == 1);
}

static void testElementTypes() {
  Device device = openDevice();
  Program program = load(device);
  // An unsigned argument takes signed integers too.
  Array bits = call(program, "bits", {create(device, {1, -1})});
  EXPECT(tospirv_array_type(bits.get()).element == TOSPIRV_UI32);
  EXPECT(read(call(program, "add", {bits, bits})) == Values{2, -2});

  const std::complex<float> sent(1, -2);
  const int64_t size = 1;
  tospirv_array *array = nullptr;
  EXPECT_OK(tospirv_array_create(device.get(), {TOSPIRV_COMPLEX_F32, 1, &size},
                                 &sent, sizeof(sent), &array));
  Array result = call(program, "signal", {{array, tospirv_array_destroy}});
  std::complex<float> received;
  EXPECT_OK(tospirv_array_read(result.get(), &received, sizeof(received)));
  EXPECT(received == sent);
  EXPECT_ERROR("expected 1xcomplex<f32>, found 2xui32",
               tryCall(program, "signal", {bits}, &result));
}

/// Neither an index out of bounds nor one that is read from out of bounds makes
/// a kernel write another element.
static void testFaultsOverwriteNothing() {
  Device device = openDevice();
  Program program = load(device, "/scatter");
  auto scatter = [&](const Values &ids, int32_t shift, const char *error) {
    Array x = create(device, {0, 0, 0, 0});
    EXPECT_ERROR(error,
                 tryCall(program, "main",
                         {x, create(device, ids), create(device, {shift})}));
    return read(x);
  };
  EXPECT(scatter({-1, 1, 4}, 0, "memref.store") == Values({0, 7, 0, 0}));
  EXPECT(scatter({3, 1, 2}, 1, "memref.load") == Values({0, 7, 7, 0}));

  Array x = create(device, {0, 0, 0, 0});
  EXPECT_ERROR("tospirv.scatter", tryCall(load(device, "/writable"), "mark",
                                          {x, create(device, {4, 2})}));
  EXPECT(read(x) == Values({0, 0, 7, 0}));
}

static Array giveUp(const Array &array) {
  EXPECT_OK(tospirv_array_give_up(array.get()));
  return array;
}

static void testGivingUp() {
  Device device = openDevice();
  Program program = load(device, "/writable");
  const Values start = {1, 2, 3, 4}, once = {6, 6, 3, 4};
  Array ids = create(device, {0, 1}), by = create(device, start);
  // An array that the caller keeps does not change.
  Array x = create(device, start);
  Array kept = call(program, "add", {x, by, ids});
  EXPECT(read(kept) == once && read(x) == start);

  Array y = call(program, "add", {giveUp(x), by, ids});
  EXPECT(read(y) == once && tospirv_array_size(x.get()) == 16);
  Values values(4);
  Array result;
  EXPECT_ERROR("the array was given up, and an earlier call has consumed it",
               tospirv_array_read(x.get(), values.data(), 16));
  EXPECT_ERROR("consumed", tospirv_array_write(x.get(), values.data(), 16));
  EXPECT_ERROR("consumed", tospirv_array_give_up(x.get()));
  EXPECT_ERROR("argument 1 of 'add' was given up",
               tryCall(program, "add", {y, x, ids}, &result));
  EXPECT(!tospirv_array_range(x.get()).buffer);
  for (int i = 0; i < 3; ++i)
    y = call(program, "add", {giveUp(y), by, ids});
  EXPECT(read(y) == Values({21, 18, 3, 4}) && read(kept) == once);

  // The second argument is read after the first has been updated.
  x = giveUp(create(device, start));
  EXPECT(read(call(program, "add", {x, x, ids})) == once);

  // The application may have another name for a buffer that it has seen.
  x = create(device, start);
  tospirv_array *alias = nullptr;
  EXPECT_OK(tospirv_array_wrap(device.get(), tospirv_array_type(x.get()),
                               tospirv_array_range(x.get()), &alias));
  EXPECT(read(call(program, "add",
                   {giveUp({alias, tospirv_array_destroy}), by, ids})) == once);
  EXPECT(read(x) == start);

  EXPECT_ERROR("out of bounds",
               tryCall(program, "add", {giveUp(y), by, create(device, {0, 9})},
                       &result));
  EXPECT_ERROR("consumed", tospirv_array_read(y.get(), values.data(), 16));
}

/// Only the first call's text reaches standard output.
static void testPrinting() {
  Device device = openDevice();
  Program program = load(device, "/greeting");
  EXPECT_OK(tryCall(program, "main", {create(device, {1})}));

  std::string printed;
  auto collect = [](void *context, const char *text, size_t size) {
    EXPECT(strlen(text) == size);
    static_cast<std::string *>(context)->append(text);
  };
  EXPECT_OK(tospirv_device_set_print_handler(device.get(), collect, &printed));
  Array array = create(device, {2});
  EXPECT_OK(tryCall(program, "main", {array}));
  EXPECT_OK(tryCall(program, "main", {array}));
  EXPECT_OK(tospirv_device_set_print_handler(device.get(), nullptr, nullptr));
  EXPECT_OK(tryCall(program, "main", {create(device, {3})}));
  EXPECT(printed == "hello 2\nhello 2\n");
  EXPECT_ERROR("'device' is null",
               tospirv_device_set_print_handler(nullptr, collect, nullptr));
}

static void testMisuse() {
  Device device = openDevice();
  Program program = load(device);
  Array a = create(device, {2});
  Array result;
  EXPECT_ERROR("second message", tryCall(program, "check", {a}));
  EXPECT_OK(tryCall(program, "check", {create(device, {0})}));
  EXPECT_ERROR("no function 'f'", tryCall(program, "f", {}));
  EXPECT_ERROR("'add' has 1 result, not 0", tryCall(program, "add", {a, a}));
  EXPECT_ERROR("takes 2 arguments", tryCall(program, "add", {a}, &result));
  EXPECT_ERROR("is mutable and overlaps argument 1",
               tryCall(program, "accumulate", {a, a}));
  EXPECT_ERROR("not an array of the program's device",
               tryCall(program, "check", {create(openDevice(), {0})}));
  EXPECT_ERROR("'program' is null", tryCall(nullptr, "add", {}));
  EXPECT_ERROR("has 4 bytes, not 3", tospirv_array_write(a.get(), "ab", 3));
  EXPECT_ERROR("'data' is null", tospirv_array_read(a.get(), nullptr, 4));
  tospirv_array *array = nullptr;
  EXPECT_ERROR("no element type 31",
               tospirv_array_create(device.get(),
                                    {tospirv_element(31), 0, nullptr}, nullptr,
                                    0, &array));
  EXPECT(!result && !array);
}

static void testThreads() {
  auto work = [](int32_t step) {
    Device device = openDevice();
    Program program = load(device);
    Array total = create(device, {0});
    for (int i = 0; i < 20; ++i)
      EXPECT_OK(
          tryCall(program, "accumulate", {total, create(device, {step})}));
    EXPECT(read(total) == Values{20 * step});
  };
  std::jthread first(work, 1);
  std::jthread second(work, 2);
}

static void testManyCalls() {
  Device device = openDevice();
  Program program = load(device);
  auto run = [&](int32_t count) {
    for (int32_t i = 0; i < count; ++i) {
      Array a = create(device, Values(1 + i % 100, i));
      EXPECT(read(call(program, "add", {a, a})).back() == 2 * i);
    }
    return getHeapUse();
  };
  int64_t before = run(500);
  // The smallest allocation has 32 bytes.
  EXPECT(run(10'000) - before < 10'000 * 16);
}

//===----------------------------------------------------------------------===//
// The application's own device
//===----------------------------------------------------------------------===//

static VkResult allocationResult = VK_SUCCESS;
static VkResult submitResult = VK_SUCCESS;

static VkResult allocateMemory(VkDevice device,
                               const VkMemoryAllocateInfo *info,
                               const VkAllocationCallbacks *callbacks,
                               VkDeviceMemory *memory) {
  return allocationResult ? allocationResult
                          : vkAllocateMemory(device, info, callbacks, memory);
}

static VkResult queueSubmit(VkQueue queue, uint32_t count,
                            const VkSubmitInfo *submits, VkFence fence) {
  return submitResult ? submitResult
                      : vkQueueSubmit(queue, count, submits, fence);
}

static PFN_vkVoidFunction getDeviceProcAddr(VkDevice device, const char *name) {
  if (strcmp(name, "vkAllocateMemory") == 0)
    return PFN_vkVoidFunction(allocateMemory);
  if (strcmp(name, "vkQueueSubmit") == 0)
    return PFN_vkVoidFunction(queueSubmit);
  if (strcmp(name, "vkGetDeviceProcAddr") == 0)
    return PFN_vkVoidFunction(getDeviceProcAddr);
  return vkGetDeviceProcAddr(device, name);
}

static PFN_vkVoidFunction getInstanceProcAddr(VkInstance instance,
                                              const char *name) {
  if (strcmp(name, "vkGetDeviceProcAddr") == 0)
    return PFN_vkVoidFunction(getDeviceProcAddr);
  if (strcmp(name, "vkGetInstanceProcAddr") == 0)
    return PFN_vkVoidFunction(getInstanceProcAddr);
  return vkGetInstanceProcAddr(instance, name);
}

static Device wrap(const tospirv_vulkan_device &vulkan) {
  tospirv_device *device = nullptr;
  EXPECT_OK(tospirv_device_wrap(&vulkan, &device));
  return {device, tospirv_device_destroy};
}

static void testOwnBuffer(const tospirv_vulkan_device &vulkan) {
  VkBufferCreateInfo bufferInfo{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                .size = 512,
                                .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                         VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                         VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  VkBuffer buffer = nullptr;
  vkCreateBuffer(vulkan.device, &bufferInfo, nullptr, &buffer);
  VkMemoryRequirements needs{};
  vkGetBufferMemoryRequirements(vulkan.device, buffer, &needs);
  VkPhysicalDeviceMemoryProperties properties{};
  vkGetPhysicalDeviceMemoryProperties(vulkan.physical_device, &properties);
  VkMemoryAllocateInfo info{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                            .allocationSize = needs.size};
  while (!(needs.memoryTypeBits >> info.memoryTypeIndex & 1) ||
         !(properties.memoryTypes[info.memoryTypeIndex].propertyFlags &
           VK_MEMORY_PROPERTY_HOST_COHERENT_BIT))
    ++info.memoryTypeIndex;
  VkDeviceMemory memory = nullptr;
  vkAllocateMemory(vulkan.device, &info, nullptr, &memory);
  vkBindBufferMemory(vulkan.device, buffer, memory, 0);
  void *mapping = nullptr;
  vkMapMemory(vulkan.device, memory, 256, 16, 0, &mapping);
  int32_t &element = *static_cast<int32_t *>(mapping);

  Device device = wrap(vulkan);
  Program program = load(device, "/features");
  int64_t size = 1;
  tospirv_array *array = nullptr;
  auto wrapRange = [&](VkDeviceSize offset, VkDeviceSize range) {
    return tospirv_array_wrap(device.get(), {TOSPIRV_I32, 1, &size},
                              {buffer, offset, range}, &array);
  };
  EXPECT_ERROR("the offset 4 is not a multiple", wrapRange(4, 16));
  EXPECT_ERROR("range of at least 16 bytes", wrapRange(256, 4));
  EXPECT_OK(wrapRange(256, 16));
  Array own(array, tospirv_array_destroy);
  for (int32_t i = 0; i < 2; ++i) {
    element = i;
    EXPECT(read(call(program, "peek", {own})) == Values{i});
    EXPECT_OK(tryCall(program, "accumulate", {own, create(device, {5})}));
    EXPECT(element == i + 5);
  }

  // The layer would report it if the runtime took this buffer's address.
  if (strstr(tospirv_device_target(device.get()), "BufferAddresses"))
    program = load(device, "/addressed");
  Array sum = call(program, "add", {own, own});
  EXPECT_OK(tospirv_array_wrap(device.get(), tospirv_array_type(sum.get()),
                               tospirv_array_range(sum.get()), &array));
  EXPECT(read({array, tospirv_array_destroy}) == Values{12});
  own = nullptr;
  vkDestroyBuffer(vulkan.device, buffer, nullptr);
  vkFreeMemory(vulkan.device, memory, nullptr);
}

static void testFaults(tospirv_vulkan_device vulkan) {
  vulkan.create_info = nullptr;
  Device device = wrap(vulkan);
  tospirv_program *unloaded = nullptr;
  EXPECT_ERROR("needs the capability Int64",
               tospirv_program_load(
                   device.get(), (bundles + "/features").c_str(), &unloaded));

  Program program = load(device);
  Array a = create(device, {4});
  Array result;
  allocationResult = VK_ERROR_OUT_OF_DEVICE_MEMORY;
  EXPECT_ERROR("cannot allocate", tryCall(program, "add", {a, a}, &result));
  allocationResult = VK_SUCCESS;
  EXPECT(read(call(program, "add", {a, a})) == Values{8});
  submitResult = VK_ERROR_DEVICE_LOST;
  EXPECT_ERROR("the device was lost", tryCall(program, "add", {a, a}, &result));
  submitResult = VK_SUCCESS;
  EXPECT_ERROR("the device was lost", tryCall(program, "add", {a, a}, &result));
}

/// Int8 is an extension in Vulkan 1.1, and has a place among 1.2's features.
static void testOwnDevice(uint32_t apiVersion) {
  tospirv_vulkan_device vulkan{.get_instance_proc_addr = getInstanceProcAddr,
                               .api_version = apiVersion};
  VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                .apiVersion = apiVersion};
  VkInstanceCreateInfo instanceInfo{.sType =
                                        VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                    .pApplicationInfo = &application};
  EXPECT(vkCreateInstance(&instanceInfo, nullptr, &vulkan.instance) ==
         VK_SUCCESS);
  uint32_t count = 1;
  vkEnumeratePhysicalDevices(vulkan.instance, &count, &vulkan.physical_device);

  const float priority = 1;
  VkDeviceQueueCreateInfo queueInfo{
      .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
      .queueCount = 1,
      .pQueuePriorities = &priority};
  VkPhysicalDeviceFeatures features{.shaderInt64 = VK_TRUE};
  VkPhysicalDeviceVulkan12Features adopted{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
      .shaderInt8 = VK_TRUE,
      .bufferDeviceAddress = VK_TRUE};
  VkPhysicalDeviceShaderFloat16Int8Features own{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES,
      .shaderInt8 = VK_TRUE};
  const char *extension = "VK_KHR_shader_float16_int8";
  bool isOld = apiVersion == VK_API_VERSION_1_1;
  VkDeviceCreateInfo deviceInfo{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = isOld ? static_cast<void *>(&own)
                                               : &adopted,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queueInfo,
                                .enabledExtensionCount = isOld,
                                .ppEnabledExtensionNames = &extension,
                                .pEnabledFeatures = &features};
  EXPECT(vkCreateDevice(vulkan.physical_device, &deviceInfo, nullptr,
                        &vulkan.device) == VK_SUCCESS);
  vulkan.create_info = &deviceInfo;
  vkGetDeviceQueue(vulkan.device, 0, 0, &vulkan.queue);

  std::string target = tospirv_device_target(wrap(vulkan).get());
  EXPECT(target.find("\"Int8\"") < target.size() &&
         target.find("\"Float16\"") == std::string::npos);
  // With Int64, it would need shaderSubgroupExtendedTypes.
  EXPECT(target.find("GroupNonUniformArithmetic") == std::string::npos);
  testOwnBuffer(vulkan);
  testFaults(vulkan);
  // The layer reports any object that the runtime has left.
  vkDestroyDevice(vulkan.device, nullptr);
  vkDestroyInstance(vulkan.instance, nullptr);
}

int main(int argc, char **argv) {
  EXPECT(argc >= 2);
  bundles = argv[1];
  if (argc > 2) {
    testManyCalls();
    return 0;
  }
  testResultsStayOnTheDevice();
  testState();
  testElementTypes();
  testFaultsOverwriteNothing();
  testGivingUp();
  testPrinting();
  testMisuse();
  testThreads();
  testOwnDevice(VK_API_VERSION_1_1);
  testOwnDevice(VK_API_VERSION_1_2);
}
