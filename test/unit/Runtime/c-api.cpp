//===- c-api.cpp - Tests of the C API's blocking calls --------------------===//

#include "MockDevice.h"

#include <complex>
#include <cstring>
#include <thread>

static Device openDevice() {
  tospirv_device *device = nullptr;
  expectOk(tospirv_device_create(0, &device));
  return {device, tospirv_device_destroy};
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
    expectOk(tospirv_array_write(a.get(), &i, sizeof(i)));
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
  expectOk(tospirv_program_signature(program.get(), "peek", &signature));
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
  expectOk(tospirv_array_create(device.get(), {TOSPIRV_COMPLEX_F32, 1, &size},
                                &sent, sizeof(sent), &array));
  Array result = call(program, "signal", {{array, tospirv_array_destroy}});
  std::complex<float> received;
  expectOk(tospirv_array_read(result.get(), &received, sizeof(received)));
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
  expectOk(tospirv_array_wrap(device.get(), tospirv_array_type(x.get()),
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
  expectOk(tryCall(program, "main", {create(device, {1})}));

  std::string printed;
  collectPrints(device, printed);
  Array array = create(device, {2});
  expectOk(tryCall(program, "main", {array}));
  expectOk(tryCall(program, "main", {array}));
  expectOk(tospirv_device_set_print_handler(device.get(), nullptr, nullptr));
  expectOk(tryCall(program, "main", {create(device, {3})}));
  EXPECT(printed == "hello 2\nhello 2\n");
  EXPECT_ERROR("'device' is null",
               tospirv_device_set_print_handler(nullptr, nullptr, nullptr));
}

static void testMisuse() {
  Device device = openDevice();
  Program program = load(device);
  Array a = create(device, {2});
  Array result;
  EXPECT_ERROR("second message", tryCall(program, "check", {a}));
  expectOk(tryCall(program, "check", {create(device, {0})}));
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
      expectOk(tryCall(program, "accumulate", {total, create(device, {step})}));
    EXPECT(read(total) == Values{20 * step});
  };
  std::jthread first(work, 1);
  std::jthread second(work, 2);
}

//===----------------------------------------------------------------------===//
// The application's own device
//===----------------------------------------------------------------------===//

static void testOwnBuffer(const OwnDevice &real) {
  OwnBuffer buffer(real);
  Device device = wrap(real);
  Program program = load(device, "/features");
  int64_t size = 1;
  tospirv_array *array = nullptr;
  auto wrapRange = [&](VkDeviceSize offset, VkDeviceSize range) {
    return tospirv_array_wrap(device.get(), {TOSPIRV_I32, 1, &size},
                              {buffer.handle, offset, range}, &array);
  };
  EXPECT_ERROR("the offset 4 is not a multiple", wrapRange(4, 16));
  EXPECT_ERROR("range of at least 16 bytes", wrapRange(256, 4));
  Array own = buffer.wrap(device);
  for (int32_t i = 0; i < 2; ++i) {
    *buffer.element = i;
    EXPECT(read(call(program, "peek", {own})) == Values{i});
    expectOk(tryCall(program, "accumulate", {own, create(device, {5})}));
    EXPECT(*buffer.element == i + 5);
  }

  // The layer would report it if the runtime took this buffer's address.
  if (strstr(tospirv_device_target(device.get()), "BufferAddresses"))
    program = load(device, "/addressed");
  Array sum = call(program, "add", {own, own});
  expectOk(tospirv_array_wrap(device.get(), tospirv_array_type(sum.get()),
                              tospirv_array_range(sum.get()), &array));
  EXPECT(read({array, tospirv_array_destroy}) == Values{12});
}

static void testFaults(const OwnDevice &real) {
  MockDevice mock(real, Pose::Unified, Pace::Real);
  tospirv_vulkan_device vulkan = mock.describe();
  vulkan.create_info = nullptr;
  Device device = wrap(vulkan);
  Program program;
  EXPECT_ERROR("needs the capability Int64",
               tryLoad(device, "/features", &program));

  program = load(device);
  Array a = create(device, {4});
  Array result;
  mock.fail("vkAllocateMemory", VK_ERROR_OUT_OF_DEVICE_MEMORY, 0, UINT64_MAX);
  EXPECT_ERROR("cannot allocate", tryCall(program, "add", {a, a}, &result));
  mock.recover();
  EXPECT(read(call(program, "add", {a, a})) == Values{8});
  mock.fail("vkQueueSubmit", VK_ERROR_DEVICE_LOST, 0, 1);
  EXPECT_ERROR("the device was lost", tryCall(program, "add", {a, a}, &result));
  EXPECT_ERROR("the device was lost", tryCall(program, "add", {a, a}, &result));
}

/// Int8 is an extension in Vulkan 1.1, and has a place among 1.2's features.
static void testOwnDevice(uint32_t apiVersion) {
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
                                .enabledExtensionCount = isOld,
                                .ppEnabledExtensionNames = &extension,
                                .pEnabledFeatures = &features};
  OwnDevice real(apiVersion, deviceInfo);

  std::string target = tospirv_device_target(wrap(real).get());
  EXPECT(target.find("\"Int8\"") < target.size() &&
         target.find("\"Float16\"") == std::string::npos);
  // With Int64, it would need shaderSubgroupExtendedTypes.
  EXPECT(target.find("GroupNonUniformArithmetic") == std::string::npos);
  testOwnBuffer(real);
  testFaults(real);
}

int main(int argc, char **argv) {
  EXPECT(argc == 2);
  bundles = argv[1];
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
