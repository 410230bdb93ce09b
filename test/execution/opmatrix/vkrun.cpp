// Runs SPIR-V compute modules on a Vulkan device.
//
//   vkrun [--timeout SECONDS] [--matrices] [--no-robustness] [JOBFILE]
//
// Without JOBFILE, jobs are read from standard input. --matrices enables
// cooperative matrices. --no-robustness turns robust buffer access off, which
// lets the validation layer see accesses out of bounds.
//
// A job is one line:  MODULE.spv ENTRY GX GY GZ ARGUMENT...
//
//   IN:OUT          A storage buffer. It is filled from the file IN and, after
//                   the dispatch, written to the file OUT.
//   uniform=IN      A uniform buffer.
//   binding=N       Gives the next buffer the binding N. By default, bindings
//                   count up from 0. All are in set 0.
//   push=HEX        Appends these bytes to the push constants.
//   address=IN:OUT  A buffer without a binding. Its device address is appended
//                   to the push constants, at the next multiple of 8 bytes.
//   alias=BYTES     Appends the address of the last such buffer, plus BYTES.
//   repeat=N        Dispatches N times. The answer is then "ok SECONDS", with
//                   the time of the fastest.
//
// The line "info" asks for the device's name. Each job gets one answer line,
// which starts with "ok", "error", "crash" or "timeout".
//
// The device lives in a child process. When the driver crashes or hangs, the
// parent answers for that job and starts a new child for the next one.
// VKRUN_DEVICE picks the first device whose name contains that text.
#include <vulkan/vulkan.h>

#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <functional>
#include <iostream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

void check(VkResult result, const char *call) {
  if (result != VK_SUCCESS)
    throw std::runtime_error(std::string(call, strcspn(call, "(")) + " gave " +
                             std::to_string(result));
}
#define CHECK(call) check(call, #call)

std::string readFile(const std::string &path) {
  std::ifstream in(path, std::ios::binary);
  std::ostringstream bytes;
  if (!(bytes << in.rdbuf()))
    throw std::runtime_error("cannot read " + path + ", or it is empty");
  return bytes.str();
}

// Runs the registered clean-ups, newest first, at the end of a scope.
struct Cleanup {
  std::vector<std::function<void()>> steps;
  void add(std::function<void()> step) { steps.push_back(std::move(step)); }
  ~Cleanup() {
    for (auto it = steps.rbegin(); it != steps.rend(); ++it)
      (*it)();
  }
};

struct {
  bool matrices = false;
  bool robustness = true;
} flags;

// VkPhysicalDeviceCooperativeMatrixFeaturesKHR, which older headers lack.
struct MatrixFeatures {
  VkStructureType sType = VkStructureType(1000506000);
  void *pNext = nullptr;
  VkBool32 cooperativeMatrix = VK_FALSE;
  VkBool32 cooperativeMatrixRobustBufferAccess = VK_FALSE;
};

// What a job gives its kernel.
struct Arguments {
  struct Output {
    std::string path;
    const char *bytes;
    size_t size;
  };
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  std::vector<VkDescriptorBufferInfo> buffers; // One for each binding.
  std::vector<Output> outputs;
  std::string pushConstants;
  int repeats = 0;
};

class Device {
public:
  Device() {
    VkApplicationInfo app{VK_STRUCTURE_TYPE_APPLICATION_INFO};
    app.apiVersion = VK_API_VERSION_1_3;
    VkInstanceCreateInfo instanceInfo{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    instanceInfo.pApplicationInfo = &app;
    VkInstance instance;
    CHECK(vkCreateInstance(&instanceInfo, nullptr, &instance));

    uint32_t count = 0;
    CHECK(vkEnumeratePhysicalDevices(instance, &count, nullptr));
    std::vector<VkPhysicalDevice> all(count);
    CHECK(vkEnumeratePhysicalDevices(instance, &count, all.data()));
    const char *wanted = getenv("VKRUN_DEVICE");
    VkPhysicalDevice gpu = VK_NULL_HANDLE;
    bool hasVulkan13 = false;
    for (VkPhysicalDevice candidate : all) {
      VkPhysicalDeviceDriverProperties driver{
          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
      VkPhysicalDeviceProperties2 props{
          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &driver};
      vkGetPhysicalDeviceProperties2(candidate, &props);
      if (props.properties.apiVersion < VK_API_VERSION_1_2 ||
          (wanted && !strstr(props.properties.deviceName, wanted)))
        continue;
      gpu = candidate;
      hasVulkan13 = props.properties.apiVersion >= VK_API_VERSION_1_3;
      name =
          std::string(props.properties.deviceName) + ", " + driver.driverInfo;
      break;
    }
    if (!gpu)
      throw std::runtime_error("no Vulkan 1.2 device");
    vkGetPhysicalDeviceMemoryProperties(gpu, &memory);

    vkGetPhysicalDeviceQueueFamilyProperties(gpu, &count, nullptr);
    std::vector<VkQueueFamilyProperties> families(count);
    vkGetPhysicalDeviceQueueFamilyProperties(gpu, &count, families.data());
    while (family < count &&
           !(families[family].queueFlags & VK_QUEUE_COMPUTE_BIT))
      ++family;
    if (family == count)
      throw std::runtime_error("no compute queue");

    // Every feature the device has is switched on. That includes robust buffer
    // access, so a module with a bad address cannot damage a later job.
    MatrixFeatures matrices;
    VkPhysicalDeviceVulkan13Features v13{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
        flags.matrices ? &matrices : nullptr};
    VkPhysicalDeviceVulkan12Features v12{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
        hasVulkan13 ? &v13 : nullptr};
    VkPhysicalDeviceVulkan11Features v11{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, &v12};
    VkPhysicalDeviceFeatures2 features{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &v11};
    vkGetPhysicalDeviceFeatures2(gpu, &features);
    if (!flags.robustness)
      features.features.robustBufferAccess = v13.robustImageAccess =
          matrices.cooperativeMatrixRobustBufferAccess = VK_FALSE;
    if (flags.matrices && !matrices.cooperativeMatrix)
      throw std::runtime_error("the device has no cooperative matrices");

    float priority = 1;
    VkDeviceQueueCreateInfo queueInfo{
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO};
    queueInfo.queueFamilyIndex = family;
    queueInfo.queueCount = 1;
    queueInfo.pQueuePriorities = &priority;
    VkDeviceCreateInfo info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features};
    info.queueCreateInfoCount = 1;
    info.pQueueCreateInfos = &queueInfo;
    const char *matrixExtension = "VK_KHR_cooperative_matrix";
    info.enabledExtensionCount = flags.matrices;
    info.ppEnabledExtensionNames = &matrixExtension;
    CHECK(vkCreateDevice(gpu, &info, nullptr, &dev));
    vkGetDeviceQueue(dev, family, 0, &queue);
  }

  // Returns what follows "ok" in the answer.
  std::string run(const std::string &job) {
    std::istringstream words(job);
    std::string path, entry;
    uint32_t gx, gy, gz;
    if (!(words >> path >> entry >> gx >> gy >> gz))
      throw std::runtime_error("malformed job");
    Cleanup cleanup;

    auto [bindings, buffers, outputs, pushConstants, repeats] =
        makeArguments(words, cleanup);

    std::string bytes = readFile(path);
    if (bytes.size() % 4 || bytes.size() < 20)
      throw std::runtime_error("not a SPIR-V module: " + path);
    std::vector<uint32_t> code(bytes.size() / 4);
    memcpy(code.data(), bytes.data(), bytes.size());
    VkShaderModuleCreateInfo shaderInfo{
        VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO};
    shaderInfo.codeSize = bytes.size();
    shaderInfo.pCode = code.data();
    VkShaderModule shader;
    CHECK(vkCreateShaderModule(dev, &shaderInfo, nullptr, &shader));
    cleanup.add([=] { vkDestroyShaderModule(dev, shader, nullptr); });

    VkDescriptorSetLayoutCreateInfo setInfo{
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO};
    setInfo.bindingCount = bindings.size();
    setInfo.pBindings = bindings.data();
    VkDescriptorSetLayout setLayout;
    CHECK(vkCreateDescriptorSetLayout(dev, &setInfo, nullptr, &setLayout));
    cleanup.add([=] { vkDestroyDescriptorSetLayout(dev, setLayout, nullptr); });

    VkPipelineLayoutCreateInfo layoutInfo{
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO};
    layoutInfo.setLayoutCount = 1;
    layoutInfo.pSetLayouts = &setLayout;
    VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0,
                              uint32_t(pushConstants.size())};
    layoutInfo.pushConstantRangeCount = range.size != 0;
    layoutInfo.pPushConstantRanges = &range;
    VkPipelineLayout layout;
    CHECK(vkCreatePipelineLayout(dev, &layoutInfo, nullptr, &layout));
    cleanup.add([=] { vkDestroyPipelineLayout(dev, layout, nullptr); });

    VkComputePipelineCreateInfo pipeInfo{
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO};
    pipeInfo.stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
    pipeInfo.stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
    pipeInfo.stage.module = shader;
    pipeInfo.stage.pName = entry.c_str();
    pipeInfo.layout = layout;
    VkPipeline pipeline;
    CHECK(vkCreateComputePipelines(dev, VK_NULL_HANDLE, 1, &pipeInfo, nullptr,
                                   &pipeline));
    cleanup.add([=] { vkDestroyPipeline(dev, pipeline, nullptr); });

    uint32_t most = std::max<uint32_t>(buffers.size(), 1);
    VkDescriptorPoolSize poolSizes[] = {
        {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, most},
        {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, most}};
    VkDescriptorPoolCreateInfo poolInfo{
        VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO};
    poolInfo.maxSets = 1;
    poolInfo.poolSizeCount = 2;
    poolInfo.pPoolSizes = poolSizes;
    VkDescriptorPool pool;
    CHECK(vkCreateDescriptorPool(dev, &poolInfo, nullptr, &pool));
    cleanup.add([=] { vkDestroyDescriptorPool(dev, pool, nullptr); });
    VkDescriptorSetAllocateInfo setAlloc{
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool, 1,
        &setLayout};
    VkDescriptorSet set;
    CHECK(vkAllocateDescriptorSets(dev, &setAlloc, &set));
    for (uint32_t n = 0; n < buffers.size(); ++n) {
      VkWriteDescriptorSet write{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET};
      write.dstSet = set;
      write.dstBinding = bindings[n].binding;
      write.descriptorCount = 1;
      write.descriptorType = bindings[n].descriptorType;
      write.pBufferInfo = &buffers[n];
      vkUpdateDescriptorSets(dev, 1, &write, 0, nullptr);
    }

    VkCommandPoolCreateInfo commandsInfo{
        VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0, family};
    VkCommandPool commands;
    CHECK(vkCreateCommandPool(dev, &commandsInfo, nullptr, &commands));
    cleanup.add([=] { vkDestroyCommandPool(dev, commands, nullptr); });
    VkCommandBufferAllocateInfo cmdAlloc{
        VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, commands,
        VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    VkCommandBuffer cmd;
    CHECK(vkAllocateCommandBuffers(dev, &cmdAlloc, &cmd));
    VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    CHECK(vkBeginCommandBuffer(cmd, &begin));
    vkCmdBindPipeline(cmd, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(cmd, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1,
                            &set, 0, nullptr);
    if (range.size != 0)
      vkCmdPushConstants(cmd, layout, range.stageFlags, 0, range.size,
                         pushConstants.data());
    vkCmdDispatch(cmd, gx, gy, gz);
    VkMemoryBarrier toHost{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                           VK_ACCESS_SHADER_WRITE_BIT, VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(cmd, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                         VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &toHost, 0, nullptr,
                         0, nullptr);
    CHECK(vkEndCommandBuffer(cmd));
    VkSubmitInfo submit{VK_STRUCTURE_TYPE_SUBMIT_INFO};
    submit.commandBufferCount = 1;
    submit.pCommandBuffers = &cmd;
    using Seconds = std::chrono::duration<double>;
    Seconds best = Seconds::max();
    for (int n = 0; n < std::max(repeats, 1); ++n) {
      auto start = std::chrono::steady_clock::now();
      CHECK(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
      CHECK(vkQueueWaitIdle(queue));
      best = std::min<Seconds>(best, std::chrono::steady_clock::now() - start);
    }

    for (const Arguments::Output &output : outputs) {
      std::ofstream out(output.path, std::ios::binary);
      if (!out.write(output.bytes, output.size).flush())
        throw std::runtime_error("cannot write " + output.path);
    }
    return repeats ? " " + std::to_string(best.count()) : "";
  }

  std::string name;

private:
  // Reads the arguments of a job, and creates their buffers.
  Arguments makeArguments(std::istream &words, Cleanup &cleanup) {
    Arguments made;
    uint32_t binding = 0;
    VkDeviceAddress address = 0;
    auto load = [&](const std::string &files, VkBufferUsageFlags usage) {
      size_t colon = files.find(':');
      bool isOutput = usage != VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT;
      if (isOutput && colon == std::string::npos)
        throw std::runtime_error("a buffer is written IN:OUT");
      std::string bytes = readFile(files.substr(0, colon));
      void *mapped = nullptr;
      VkBuffer buffer = makeBuffer(bytes, usage, mapped, cleanup);
      if (isOutput)
        made.outputs.push_back({files.substr(colon + 1),
                                static_cast<char *>(mapped), bytes.size()});
      return VkDescriptorBufferInfo{buffer, 0, bytes.size()};
    };
    auto bind = [&](VkDescriptorBufferInfo buffer, VkDescriptorType type) {
      made.buffers.push_back(buffer);
      made.bindings.push_back(
          {binding++, type, 1, VK_SHADER_STAGE_COMPUTE_BIT, nullptr});
    };
    auto padTo = [&](size_t multiple) {
      size_t size = made.pushConstants.size();
      made.pushConstants.resize((size + multiple - 1) / multiple * multiple);
    };
    auto pushAddress = [&](VkDeviceAddress value) {
      padTo(sizeof(value));
      made.pushConstants.append(reinterpret_cast<char *>(&value),
                                sizeof(value));
    };

    for (std::string word; words >> word;) {
      std::string key = word.substr(0, word.find('=') + 1);
      std::string value = word.substr(key.size());
      if (key == "uniform=") {
        bind(load(value, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT),
             VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER);
      } else if (key == "binding=") {
        binding = std::stoul(value);
      } else if (key == "push=") {
        for (size_t n = 0; n < value.size(); n += 2)
          made.pushConstants +=
              char(std::stoi(value.substr(n, 2), nullptr, 16));
      } else if (key == "address=") {
        VkBufferDeviceAddressInfo info{
            VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr,
            load(value, VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT).buffer};
        address = vkGetBufferDeviceAddress(dev, &info);
        pushAddress(address);
      } else if (key == "alias=") {
        pushAddress(address + std::stoul(value));
      } else if (key == "repeat=") {
        made.repeats = std::stoi(value);
      } else {
        bind(load(word, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT),
             VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
      }
    }
    if (made.outputs.empty())
      throw std::runtime_error("a job needs a buffer");
    padTo(sizeof(uint32_t));
    return made;
  }

  VkBuffer makeBuffer(const std::string &bytes, VkBufferUsageFlags usage,
                      void *&mapped, Cleanup &cleanup) {
    VkBufferCreateInfo info{VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO};
    info.size = bytes.size();
    info.usage = usage;
    VkBuffer buffer;
    CHECK(vkCreateBuffer(dev, &info, nullptr, &buffer));
    cleanup.add([=] { vkDestroyBuffer(dev, buffer, nullptr); });
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(dev, buffer, &needs);
    const VkMemoryPropertyFlags host = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                                       VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    uint32_t type = 0;
    while (type < memory.memoryTypeCount &&
           !((needs.memoryTypeBits >> type & 1) &&
             (memory.memoryTypes[type].propertyFlags & host) == host))
      ++type;
    if (type == memory.memoryTypeCount)
      throw std::runtime_error("no host-visible memory");
    VkMemoryAllocateInfo alloc{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr,
                               needs.size, type};
    VkMemoryAllocateFlagsInfo addressable{
        VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
        VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    if (usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT)
      alloc.pNext = &addressable;
    VkDeviceMemory block;
    CHECK(vkAllocateMemory(dev, &alloc, nullptr, &block));
    cleanup.add([=] { vkFreeMemory(dev, block, nullptr); });
    CHECK(vkBindBufferMemory(dev, buffer, block, 0));
    CHECK(vkMapMemory(dev, block, 0, VK_WHOLE_SIZE, 0, &mapped));
    memcpy(mapped, bytes.data(), bytes.size());
    return buffer;
  }

  VkDevice dev;
  VkQueue queue;
  uint32_t family = 0;
  VkPhysicalDeviceMemoryProperties memory;
};

// Reads one line; false at end of file, or (with timedOut set) when it is late.
bool readLine(int fd, std::string &line, int milliseconds, bool &timedOut) {
  line.clear();
  for (char c;;) {
    pollfd wait{fd, POLLIN, 0};
    timedOut = poll(&wait, 1, milliseconds) == 0;
    if (timedOut || read(fd, &c, 1) != 1)
      return false;
    if (c == '\n')
      return true;
    line += c;
  }
}

[[noreturn]] void serve(int jobs, int answers) {
  Device *device = nullptr;
  std::string job;
  for (bool late; readLine(jobs, job, -1, late);) {
    std::string answer = "ok";
    try {
      if (!device)
        device = new Device;
      if (job == "info")
        answer += " " + device->name;
      else
        answer += device->run(job);
    } catch (const std::exception &error) {
      answer = std::string("error ") + error.what();
    }
    dprintf(answers, "%s\n", answer.c_str());
  }
  _exit(0);
}

class Worker {
public:
  ~Worker() { stop(); }

  std::string ask(const std::string &job, int milliseconds) {
    if (!pid)
      start();
    dprintf(jobs, "%s\n", job.c_str());
    std::string answer;
    bool late;
    if (readLine(answers, answer, milliseconds, late)) {
      if (answer.rfind("ok", 0) != 0)
        stop(); // The device may be lost: do not reuse it.
      return answer;
    }
    int status = stop();
    if (late)
      return "timeout";
    return WIFSIGNALED(status)
               ? "crash signal " + std::to_string(WTERMSIG(status))
               : "crash exit " + std::to_string(WEXITSTATUS(status));
  }

private:
  void start() {
    int down[2], up[2];
    if (pipe(down) || pipe(up) || (pid = fork()) < 0) {
      perror("vkrun");
      exit(2);
    }
    if (pid == 0) {
      close(down[1]);
      close(up[0]);
      dup2(STDERR_FILENO, STDOUT_FILENO); // Driver chatter is not an answer.
      serve(down[0], up[1]);
    }
    close(down[0]);
    close(up[1]);
    jobs = down[1];
    answers = up[0];
  }

  int stop() {
    int status = 0;
    if (pid) {
      kill(pid, SIGKILL);
      waitpid(pid, &status, 0);
      close(jobs);
      close(answers);
      pid = 0;
    }
    return status;
  }

  pid_t pid = 0;
  int jobs = -1, answers = -1;
};

} // namespace

int main(int argc, char **argv) {
  double seconds = 20;
  std::ifstream file;
  for (int n = 1; n < argc; ++n) {
    if (!strcmp(argv[n], "--timeout") && n + 1 < argc) {
      seconds = atof(argv[++n]);
    } else if (!strcmp(argv[n], "--matrices")) {
      flags.matrices = true;
    } else if (!strcmp(argv[n], "--no-robustness")) {
      flags.robustness = false;
    } else if (file.open(argv[n]), !file) {
      std::cerr << "usage: vkrun [--timeout SECONDS] [--matrices] "
                   "[--no-robustness] [JOBFILE]\n";
      return 2;
    }
  }
  signal(SIGPIPE, SIG_IGN);
  std::istream &in = file.is_open() ? file : std::cin;
  Worker worker;
  bool allOk = true;
  for (std::string job; std::getline(in, job);) {
    if (job.empty())
      continue;
    std::string answer = worker.ask(job, int(seconds * 1000));
    allOk &= answer.rfind("ok", 0) == 0;
    std::cout << answer << std::endl;
  }
  return allOk ? 0 : 1;
}
