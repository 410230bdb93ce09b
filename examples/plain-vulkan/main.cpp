// Runs a bundle with Vulkan and a JSON parser alone, as docs/bundle-format.md
// describes. It knows the steps of a simple f32 program of static shape that
// was compiled for vulkan-minimal, and gives each argument the values 1, 2, ...
//
//   tospirv-compile multiply.mlir -o multiply
//   plain-vulkan-example multiply

#include <nlohmann/json.hpp>
#include <vulkan/vulkan_raii.hpp>

#include <fstream>
#include <iostream>
#include <map>
#include <numeric>

using nlohmann::json;

namespace {

struct Array {
  vk::raii::DeviceMemory memory;
  vk::raii::Buffer buffer;
  float *elements;
  size_t count;
  size_t paddedBytes;
};

std::string readFile(const std::string &path) {
  std::ifstream file(path, std::ios::binary);
  if (!file)
    throw std::runtime_error("cannot read " + path);
  return {std::istreambuf_iterator<char>(file), {}};
}

class Engine {
public:
  Engine() {
    vk::ApplicationInfo application({}, 0, {}, 0, VK_API_VERSION_1_1);
    instance = context.createInstance({{}, &application});
    physical = std::move(instance.enumeratePhysicalDevices().at(0));
    auto families = physical.getQueueFamilyProperties();
    while (!(families.at(family).queueFlags & vk::QueueFlagBits::eCompute))
      ++family;
    const float priority = 1;
    vk::DeviceQueueCreateInfo queue({}, family, 1, &priority);
    device = physical.createDevice({{}, queue});
  }

  /// Returns an array in memory that the host can see.
  std::shared_ptr<Array> allocate(size_t count) {
    // A kernel may access up to the next multiple of 16 bytes.
    size_t bytes = std::max<size_t>(16, (count * sizeof(float) + 15) / 16 * 16);
    auto buffer = device.createBuffer(
        {{}, bytes, vk::BufferUsageFlagBits::eStorageBuffer});
    auto needs = buffer.getMemoryRequirements();
    auto types = physical.getMemoryProperties().memoryTypes;
    uint32_t type = 0;
    while (!(needs.memoryTypeBits >> type & 1) ||
           !(types.at(type).propertyFlags &
             vk::MemoryPropertyFlagBits::eHostCoherent))
      ++type;
    auto memory = device.allocateMemory({needs.size, type});
    buffer.bindMemory(*memory, 0);
    auto *elements = static_cast<float *>(memory.mapMemory(0, bytes));
    return std::make_shared<Array>(
        Array{std::move(memory), std::move(buffer), elements, count, bytes});
  }

  /// Runs a kernel and waits for it.
  void launch(const std::string &code, const std::string &entryPoint,
              std::array<uint32_t, 3> groups,
              const std::vector<vk::DescriptorBufferInfo> &ranges,
              const std::vector<uint32_t> &pushConstants) {
    constexpr auto stage = vk::ShaderStageFlagBits::eCompute;
    constexpr auto bindPoint = vk::PipelineBindPoint::eCompute;
    constexpr auto storage = vk::DescriptorType::eStorageBuffer;
    std::vector<vk::DescriptorSetLayoutBinding> bindings;
    for (uint32_t i = 0; i < ranges.size(); ++i)
      bindings.emplace_back(i, storage, 1, stage);
    auto setLayout = device.createDescriptorSetLayout({{}, bindings});
    vk::PushConstantRange pushRange(stage, 0, 4 * pushConstants.size());
    auto layout = device.createPipelineLayout(
        {{}, 1, &*setLayout, pushConstants.empty() ? 0U : 1U, &pushRange});
    auto module = device.createShaderModule(
        {{}, code.size(), reinterpret_cast<const uint32_t *>(code.data())});
    auto pipeline = device.createComputePipeline(
        nullptr, {{}, {{}, stage, *module, entryPoint.c_str()}, *layout});

    vk::DescriptorPoolSize poolSize(storage, ranges.size());
    auto pool = device.createDescriptorPool(
        {vk::DescriptorPoolCreateFlagBits::eFreeDescriptorSet, 1, poolSize});
    auto sets = device.allocateDescriptorSets({*pool, *setLayout});
    for (uint32_t i = 0; i < ranges.size(); ++i)
      device.updateDescriptorSets(
          vk::WriteDescriptorSet(*sets[0], i, 0, storage, {}, ranges[i]), {});

    auto commandPool = device.createCommandPool({{}, family});
    auto commands = std::move(device.allocateCommandBuffers(
        {*commandPool, vk::CommandBufferLevel::ePrimary, 1})[0]);
    commands.begin({});
    commands.bindPipeline(bindPoint, *pipeline);
    commands.bindDescriptorSets(bindPoint, *layout, 0, *sets[0], {});
    if (!pushConstants.empty())
      commands.pushConstants<uint32_t>(*layout, stage, 0, pushConstants);
    commands.dispatch(groups[0], groups[1], groups[2]);
    // Show what it wrote to later kernels and to the host.
    using Stage = vk::PipelineStageFlagBits;
    using Access = vk::AccessFlagBits;
    commands.pipelineBarrier(
        Stage::eComputeShader, Stage::eComputeShader | Stage::eHost, {},
        vk::MemoryBarrier(Access::eShaderWrite, Access::eShaderRead |
                                                    Access::eShaderWrite |
                                                    Access::eHostRead),
        {}, {});
    commands.end();
    device.getQueue(family, 0).submit(vk::SubmitInfo({}, {}, *commands));
    device.waitIdle();
  }

private:
  vk::raii::Context context;
  vk::raii::Instance instance = nullptr;
  vk::raii::PhysicalDevice physical = nullptr;
  vk::raii::Device device = nullptr;
  uint32_t family = 0;
};

/// The schedule's values, by number.
struct Values {
  std::map<int, int64_t> integers;
  std::map<int, std::shared_ptr<Array>> arrays;
};

void launch(Engine &engine, const std::string &directory, const json &kernel,
            const std::vector<int> &operands, const Values &values) {
  if (!kernel.value("assertions", json()).empty())
    throw std::runtime_error("this example does not know assertions");
  // The operands are the workgroup counts, the bindings and the push constants.
  size_t next = 0;
  std::array<uint32_t, 3> groups{};
  for (uint32_t &count : groups)
    count = values.integers.at(operands.at(next++));
  std::vector<vk::DescriptorBufferInfo> ranges;
  for (const json &binding : kernel.at("bindings")) {
    const Array &array = *values.arrays.at(operands.at(next++));
    size_t offset = binding.value("offset", size_t(0));
    size_t size = (binding.value("size", array.paddedBytes) + 15) / 16 * 16;
    ranges.emplace_back(*array.buffer, offset,
                        std::min(size, array.paddedBytes - offset));
  }
  std::vector<uint32_t> pushConstants;
  while (next < operands.size())
    pushConstants.push_back(values.integers.at(operands[next++]));
  engine.launch(readFile(directory + kernel.at("file").get<std::string>()),
                kernel.at("entry_point"), groups, ranges, pushConstants);
}

void run(const std::string &directory) {
  const json manifest = json::parse(readFile(directory + "manifest.json"));
  const json &variant = manifest.at("variants").at(0);
  const json &function = variant.at("functions").at(0);
  const json &body = function.at("body");

  Engine engine;
  Values values;
  for (size_t i = 0; i < function.at("arguments").size(); ++i) {
    size_t count = 1;
    for (size_t size : function["arguments"][i].at("shape"))
      count *= size;
    auto array = values.arrays[body.at("arguments").at(i)] =
        engine.allocate(count);
    std::iota(array->elements, array->elements + count, 1.0F);
  }

  for (const json &step : body.at("steps")) {
    const std::string op = step.at("op");
    const auto operands = step.value("operands", std::vector<int>());
    if (op == "integer") {
      values.integers[step.at("results").at(0)] = step.at("value");
    } else if (op == "alloc" && step.at("element_size") == sizeof(float)) {
      size_t count = 1;
      for (int size : operands)
        count *= values.integers.at(size);
      values.arrays[step.at("results").at(0)] = engine.allocate(count);
    } else if (op == "reshape") {
      values.arrays[step.at("results").at(0)] =
          values.arrays.at(operands.at(0));
    } else if (op == "launch") {
      launch(engine, directory,
             variant.at("kernels").at(size_t(step.at("index"))), operands,
             values);
    } else {
      throw std::runtime_error("this example does not know " + step.dump());
    }
  }

  for (int result : body.at("results")) {
    const Array &array = *values.arrays.at(result);
    for (size_t i = 0; i < array.count; ++i)
      std::cout << array.elements[i] << (i + 1 < array.count ? " " : "\n");
  }
}

} // namespace

int main(int argc, char **argv) {
  try {
    if (argc != 2)
      throw std::runtime_error("usage: plain-vulkan-example BUNDLE");
    run(std::string(argv[1]) + "/");
  } catch (const std::exception &error) {
    std::cerr << "error: " << error.what() << "\n";
    return 1;
  }
}
