//===- pipelines.cpp - Tests of compiling kernels, and of their cache -----===//
//
// Lavapipe's pipeline cache holds nothing, so this puts a cache of its own
// between the runtime and the driver. It runs in the folder that
// test/lit/Runtime/Inputs/pipelines.py has written, whose kernels each carry a
// number. The bundle `nine` launches kernels 0 to 7, and kernel 8 in a branch.
// The bundle `two` launches kernel 10, and kernel 11 in a branch.
//
//===----------------------------------------------------------------------===//

#include "ConvertToSPIRV/RuntimeVulkan.h"
#include "Expect.h"

#include <algorithm>
#include <condition_variable>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <set>
#include <thread>
#include <utility>
#include <vector>

namespace fs = std::filesystem;
using namespace std::chrono_literals;

using Program = std::shared_ptr<tospirv_program>;
using Device = std::shared_ptr<tospirv_device>;
using Kernels = std::multiset<int>;
using Lock = std::unique_lock<std::mutex>;

//===----------------------------------------------------------------------===//
// The driver
//===----------------------------------------------------------------------===//

namespace {
/// How the driver behaves, and what it has been asked.
struct Driver {
  /// Runs with `mutex` locked before a kernel is compiled, and may refuse it.
  std::function<VkResult(int, Lock &)> beforeCompiling = nullptr;
  std::function<void(VkPhysicalDeviceProperties &)> changeProperties = nullptr;
  bool refusesData = false, discardsData = false, keepsNothing = false;
  bool hasWrongHeader = false;
  size_t reportedSize = 0;

  /// The kernels that were not in the cache.
  Kernels compiled = {};
  size_t cachesWithData = 0;
};
} // namespace

static std::mutex mutex;
static std::condition_variable changed;
static Driver driver;
static tospirv_vulkan_device vulkan;
static std::map<VkShaderModule, int> modules;
/// A cache's data is Vulkan's header, and then each kernel's number as a byte.
static std::map<VkPipelineCache, std::string> caches;
static std::set<std::string> givenOut;

static void getProperties(VkPhysicalDevice device,
                          VkPhysicalDeviceProperties *properties) {
  vkGetPhysicalDeviceProperties(device, properties);
  if (driver.changeProperties)
    driver.changeProperties(*properties);
}

static std::string getVulkanHeader() {
  VkPhysicalDeviceProperties properties{};
  getProperties(vulkan.physical_device, &properties);
  VkPipelineCacheHeaderVersionOne header{
      sizeof(header), VK_PIPELINE_CACHE_HEADER_VERSION_ONE, properties.vendorID,
      properties.deviceID + driver.hasWrongHeader};
  std::ranges::copy(properties.pipelineCacheUUID, header.pipelineCacheUUID);
  return {reinterpret_cast<const char *>(&header), sizeof(header)};
}

static VkResult createCache(VkDevice device,
                            const VkPipelineCacheCreateInfo *info,
                            const VkAllocationCallbacks *callbacks,
                            VkPipelineCache *cache) {
  Lock lock(mutex);
  std::string data = getVulkanHeader();
  if (info->initialDataSize != 0) {
    std::string given(static_cast<const char *>(info->pInitialData),
                      info->initialDataSize);
    // Here a real driver may crash.
    EXPECT(givenOut.contains(given) && given.starts_with(data));
    ++driver.cachesWithData;
    if (driver.refusesData)
      return VK_ERROR_INITIALIZATION_FAILED;
    if (!driver.discardsData)
      data = given;
  }
  VkPipelineCacheCreateInfo empty{.sType = info->sType};
  VkResult result = vkCreatePipelineCache(device, &empty, callbacks, cache);
  caches[*cache] = data;
  return result;
}

static VkResult getCacheData(VkDevice, VkPipelineCache cache, size_t *size,
                             void *bytes) {
  Lock lock(mutex);
  const std::string &data = caches.at(cache);
  if (bytes) {
    EXPECT(*size >= data.size() && driver.reportedSize == 0);
    data.copy(static_cast<char *>(bytes), data.size());
    givenOut.insert(data);
  }
  bool isEmpty = data.size() == sizeof(VkPipelineCacheHeaderVersionOne);
  *size = driver.reportedSize && !isEmpty ? driver.reportedSize : data.size();
  return VK_SUCCESS;
}

static VkResult createModule(VkDevice device,
                             const VkShaderModuleCreateInfo *info,
                             const VkAllocationCallbacks *callbacks,
                             VkShaderModule *module) {
  VkResult result = vkCreateShaderModule(device, info, callbacks, module);
  Lock lock(mutex);
  modules[*module] = int(info->pCode[2]);
  return result;
}

static VkResult createPipelines(VkDevice device, VkPipelineCache cache,
                                uint32_t count,
                                const VkComputePipelineCreateInfo *info,
                                const VkAllocationCallbacks *callbacks,
                                VkPipeline *pipeline) {
  EXPECT(count == 1);
  Lock lock(mutex);
  int kernel = modules.at(info->stage.module);
  if (driver.beforeCompiling) {
    if (VkResult result = driver.beforeCompiling(kernel, lock)) {
      *pipeline = VK_NULL_HANDLE;
      return result;
    }
  }
  if (!cache || caches.at(cache).find(
                    char(kernel), sizeof(VkPipelineCacheHeaderVersionOne)) ==
                    std::string::npos) {
    driver.compiled.insert(kernel);
    if (cache && !driver.keepsNothing)
      caches.at(cache) += char(kernel);
  }
  lock.unlock();
  return vkCreateComputePipelines(device, cache, 1, info, callbacks, pipeline);
}

static PFN_vkVoidFunction getDeviceProcAddr(VkDevice device, const char *name) {
  static const std::map<std::string, PFN_vkVoidFunction> own = {
      {"vkGetDeviceProcAddr", PFN_vkVoidFunction(getDeviceProcAddr)},
      {"vkCreatePipelineCache", PFN_vkVoidFunction(createCache)},
      {"vkGetPipelineCacheData", PFN_vkVoidFunction(getCacheData)},
      {"vkCreateShaderModule", PFN_vkVoidFunction(createModule)},
      {"vkCreateComputePipelines", PFN_vkVoidFunction(createPipelines)}};
  return own.contains(name) ? own.at(name) : vkGetDeviceProcAddr(device, name);
}

static PFN_vkVoidFunction getInstanceProcAddr(VkInstance instance,
                                              const char *name) {
  static const std::map<std::string, PFN_vkVoidFunction> own = {
      {"vkGetInstanceProcAddr", PFN_vkVoidFunction(getInstanceProcAddr)},
      {"vkGetDeviceProcAddr", PFN_vkVoidFunction(getDeviceProcAddr)},
      {"vkGetPhysicalDeviceProperties", PFN_vkVoidFunction(getProperties)}};
  return own.contains(name) ? own.at(name)
                            : vkGetInstanceProcAddr(instance, name);
}

static void openVulkan() {
  vulkan = {.get_instance_proc_addr = getInstanceProcAddr,
            .api_version = VK_API_VERSION_1_1};
  VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                .apiVersion = vulkan.api_version};
  VkInstanceCreateInfo instance{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                .pApplicationInfo = &application};
  EXPECT(vkCreateInstance(&instance, nullptr, &vulkan.instance) == VK_SUCCESS);
  uint32_t count = 1;
  vkEnumeratePhysicalDevices(vulkan.instance, &count, &vulkan.physical_device);
  const float priority = 1;
  VkDeviceQueueCreateInfo queue{.sType =
                                    VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                .queueCount = 1,
                                .pQueuePriorities = &priority};
  VkDeviceCreateInfo device{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                            .queueCreateInfoCount = 1,
                            .pQueueCreateInfos = &queue};
  EXPECT(vkCreateDevice(vulkan.physical_device, &device, nullptr,
                        &vulkan.device) == VK_SUCCESS);
  vkGetDeviceQueue(vulkan.device, 0, 0, &vulkan.queue);
}

//===----------------------------------------------------------------------===//
// Helpers
//===----------------------------------------------------------------------===//

static const Kernels kEight = {0, 1, 2, 3, 4, 5, 6, 7};

static std::string takeMessage(tospirv_error *error) {
  std::string message = tospirv_error_message(error);
  tospirv_error_destroy(error);
  return message;
}

#define EXPECT_ERROR(part, ...)                                                \
  expectText(takeMessage(__VA_ARGS__), part, __LINE__)
#define EXPECT_OK(...) EXPECT_ERROR("no error", __VA_ARGS__)

static Device openDevice(const char *cache = "cache") {
  tospirv_device *device = nullptr;
  EXPECT_OK(tospirv_device_wrap(&vulkan, &device));
  EXPECT_OK(tospirv_device_set_cache_directory(device, cache));
  return {device, tospirv_device_destroy};
}

static Program load(const Device &device, const char *bundle = "nine") {
  tospirv_program *program = nullptr;
  EXPECT_OK(tospirv_program_load(device.get(), bundle, &program));
  return {program, tospirv_program_destroy};
}

static int32_t call(const Device &device, const Program &program, int32_t x) {
  const int64_t size = 1;
  tospirv_array *argument = nullptr, *result = nullptr;
  EXPECT_OK(tospirv_array_create(device.get(), {TOSPIRV_I32, 1, &size}, &x,
                                 sizeof(x), &argument));
  EXPECT_OK(
      tospirv_program_call(program.get(), "main", &argument, 1, &result, 1));
  EXPECT_OK(tospirv_array_read(result, &x, sizeof(x)));
  tospirv_array_destroy(argument);
  tospirv_array_destroy(result);
  return x;
}

/// Returns the kernels that a load has to compile.
static Kernels compile(const char *bundle = "nine",
                       const char *cache = "cache") {
  driver.compiled.clear();
  load(openDevice(cache), bundle);
  return driver.compiled;
}

static std::set<fs::path> list() {
  std::error_code missing;
  return {fs::directory_iterator("cache", missing), fs::directory_iterator()};
}

static fs::path getOnlyFile() {
  EXPECT(list().size() == 1);
  return *list().begin();
}

static std::string read(const fs::path &path) {
  std::ifstream stream(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(stream), {}};
}

static void write(const fs::path &path, const std::string &bytes) {
  EXPECT(std::ofstream(path, std::ios::binary) << bytes);
}

static void setAge(const fs::path &path, std::chrono::minutes age) {
  fs::last_write_time(path, fs::file_time_type::clock::now() - age);
}

/// Makes a file that the runtime takes for one of its own.
static fs::path addFile(int number, std::chrono::minutes age, size_t size = 1) {
  fs::path path =
      "cache/abcdefabcdef" + std::to_string(1000 + number) + ".tospirv-cache";
  write(path, "");
  fs::resize_file(path, size);
  setAge(path, age);
  return path;
}

//===----------------------------------------------------------------------===//
// Compiling
//===----------------------------------------------------------------------===//

/// Kernel 2 is held until kernel 5 has been refused, which takes two threads.
static void testFirstErrorIsReported() {
  bool isLaterRefused = std::thread::hardware_concurrency() < 2;
  driver.beforeCompiling = [&](int kernel, Lock &lock) {
    isLaterRefused |= kernel == 5;
    changed.notify_all();
    if (kernel == 2)
      EXPECT(changed.wait_for(lock, 60s, [&] { return isLaterRefused; }));
    return kernel == 2 || kernel == 5 ? VK_ERROR_UNKNOWN : VK_SUCCESS;
  };
  tospirv_program *program = nullptr;
  EXPECT_ERROR("the driver cannot compile the kernel 'k2' in 'k2.spv'",
               tospirv_program_load(openDevice().get(), "nine", &program));
}

static void testLackOfMemoryIsTriedAgain() {
  bool hasFailed = false;
  driver.beforeCompiling = [&](int kernel, Lock &) {
    return kernel == 3 && !std::exchange(hasFailed, true)
               ? VK_ERROR_OUT_OF_HOST_MEMORY
               : VK_SUCCESS;
  };
  EXPECT(compile("nine", nullptr) == kEight && hasFailed);
}

/// The layer or a sanitizer would report a thread that outlives the pipelines.
static void testLoadFailsWhileCompiling() {
  driver.beforeCompiling = [&](int, Lock &lock) {
    changed.wait_for(lock, 20ms);
    return VK_SUCCESS;
  };
  tospirv_program *program = nullptr;
  EXPECT_ERROR("0.bin' has 0 bytes",
               tospirv_program_load(openDevice().get(), "damaged", &program));
}

//===----------------------------------------------------------------------===//
// The cache
//===----------------------------------------------------------------------===//

static void testSecondLoadCompilesNothing() {
  EXPECT(compile() == kEight);
  // A file that is written again is another file than this one.
  fs::path file = getOnlyFile();
  fs::create_hard_link(file, "first");
  EXPECT(compile().empty() && fs::equivalent(file, "first"));

  // A first launch is saved at once, and in the folder that the load named.
  Device device = openDevice();
  Program program = load(device);
  EXPECT(call(device, program, 1) == 2 << 7 && driver.compiled.empty());
  fs::current_path("two");
  EXPECT(call(device, program, 2) == 3 << 8 && driver.compiled == Kernels{8});
  fs::current_path("..");
  EXPECT(getOnlyFile() == file && !fs::equivalent(file, "first"));
  driver.compiled.clear();
  EXPECT(call(device, load(device), 2) == 3 << 8 && driver.compiled.empty());
  fs::remove("first");

  EXPECT(compile("two") == Kernels{10} && list().size() == 2);
  EXPECT(compile("two").empty() && compile().empty());
}

static void testNothingToSave() {
  EXPECT(compile("two", nullptr) == Kernels{10});
  EXPECT(compile("two", "") == Kernels{10});
  for (const Driver &other :
       {Driver{.keepsNothing = true}, Driver{.hasWrongHeader = true},
        Driver{.reportedSize = 256 << 20}}) {
    driver = other;
    EXPECT(compile("two") == Kernels{10} && !fs::exists("cache"));
  }
  EXPECT_ERROR("'device' is null",
               tospirv_device_set_cache_directory(nullptr, "cache"));
}

static void testFolderCannotBeWritten() {
  for (const char *folder : {"two/0.bin", "two/0.bin/below"})
    EXPECT(compile("two", folder) == Kernels{10});

  compile("two");
  fs::path file = getOnlyFile();
  fs::remove(file);
  fs::create_directories(file / "inside");
  EXPECT(compile("two") == Kernels{10} && getOnlyFile() == file);
  EXPECT(fs::exists(file / "inside"));

  // A link is replaced, and not written through.
  fs::remove_all(file);
  write("precious", "text");
  fs::create_symlink("../precious", file);
  EXPECT(compile("two") == Kernels{10} && compile("two").empty());
  EXPECT(read("precious") == "text");
}

static void testDriverRejectsData() {
  compile("two");
  for (const Driver &other :
       {Driver{.refusesData = true}, Driver{.discardsData = true}}) {
    driver = other;
    fs::create_hard_link(getOnlyFile(), "first");
    EXPECT(compile("two") == Kernels{10} && driver.cachesWithData == 1);
    EXPECT(!fs::equivalent(getOnlyFile(), "first"));
    fs::remove("first");
  }
}

static void testForeignFiles() {
  compile("two");
  fs::path own = getOnlyFile();
  std::string bytes = read(own);
  fs::remove(own);
  using Properties = VkPhysicalDeviceProperties;
  for (auto change : {+[](Properties &p) { ++p.driverVersion; },
                      +[](Properties &p) { ++p.deviceID; },
                      +[](Properties &p) { ++p.pipelineCacheUUID[15]; }}) {
    driver.changeProperties = change;
    compile("two");
    fs::path other = getOnlyFile();
    EXPECT(other != own);
    write(other, bytes);
    EXPECT(compile("two") == Kernels{10} && driver.cachesWithData == 0);
    fs::remove(other);
  }
}

static void testDamagedFiles() {
  compile("two");
  fs::path file = getOnlyFile();
  const std::string bytes = read(file);
  auto expectMended = [&] {
    EXPECT(compile("two") == Kernels{10} && driver.cachesWithData == 0);
    EXPECT(read(file) == bytes);
  };
  for (size_t i = 0; i < bytes.size(); ++i) {
    std::string flipped = bytes;
    flipped[i] = char(flipped[i] ^ 1 << i % 8);
    write(file, flipped);
    expectMended();
    fs::resize_file(file, i);
    expectMended();
  }
  for (size_t size : {bytes.size() + 1, size_t(300) << 20}) {
    fs::resize_file(file, size);
    expectMended();
  }
}

static void testOldestFilesAreRemoved() {
  compile("two");
  fs::path used = getOnlyFile();
  setAge(used, 100h);
  compile("two");

  std::set<fs::path> kept = {used, addFile(0, 1h, 200 << 20)};
  addFile(1, 2h, 100 << 20);
  addFile(2, 3h);
  for (const char *name :
       {"notes.txt", "0123456789abcdef.bin", "my.tospirv-cache", ".tospirv-x",
        "0123456789abcdef.tospirv-cache.old"}) {
    fs::path path = *kept.insert(fs::path("cache") / name).first;
    write(path, "");
    fs::resize_file(path, 300 << 20);
    setAge(path, 100h);
  }
  // One is being written by another process, and one has been abandoned.
  for (std::chrono::minutes age : {1min, 70min}) {
    fs::path draft = used.string() + ".draft-" + std::to_string(age.count());
    fs::create_directory(draft);
    write(draft / "data", "text");
    setAge(draft, age);
    if (age == 1min)
      kept.insert(draft);
  }
  compile();
  EXPECT(std::ranges::includes(list(), kept));
  EXPECT(list().size() == kept.size() + 1 && compile().empty());
}

/// The files are from the future, as after the clock is set back.
static void testNumberOfFilesIsLimited() {
  fs::create_directory("cache");
  for (int i = 0; i < 999; ++i)
    addFile(i, -2h);
  fs::path oldest = addFile(999, -1h);
  compile("two");
  EXPECT(list().size() == 1000 && !fs::exists(oldest));
  EXPECT(compile("two").empty());
}

/// The runtime has no lock, so two devices race as two processes would. Each
/// load writes the file, and must have found a whole one.
static void testWritersAtOnce() {
  constexpr size_t kLoads = 100;
  compile("two");
  driver.discardsData = true;
  // Two threads must not submit to one queue, so this has nothing to upload.
  auto work = [] {
    Device device = openDevice();
    for (size_t i = 0; i < kLoads; ++i)
      load(device, "bare");
  };
  std::jthread other(work);
  work();
  other.join();
  EXPECT(driver.cachesWithData == 2 * kLoads && list().size() == 1);
}

int main(int argc, char **) {
  openVulkan();
  std::vector tests = {
      testFirstErrorIsReported,    testLackOfMemoryIsTriedAgain,
      testLoadFailsWhileCompiling, testSecondLoadCompilesNothing,
      testNothingToSave,           testFolderCannotBeWritten,
      testDriverRejectsData,       testForeignFiles,
      testOldestFilesAreRemoved,   testNumberOfFilesIsLimited};
  if (argc > 1)
    tests = {testDamagedFiles, testWritersAtOnce};
  for (auto test : tests) {
    driver = {};
    fs::remove_all("cache");
    test();
  }
  fs::remove_all("cache");
  // The layer reports any object that the runtime has left.
  vkDestroyDevice(vulkan.device, nullptr);
  vkDestroyInstance(vulkan.instance, nullptr);
}
