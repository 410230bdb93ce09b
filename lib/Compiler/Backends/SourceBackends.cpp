//===- SourceBackends.cpp - Metal, GLSL and HLSL --------------------------===//
//
// These back ends make SPIR-V as Vulkan's does, and have SPIRV-Cross translate
// it. What is here is each language's preset, its binding conventions, and what
// keeps its compiler from changing results, as by fast math.
//
// SPIRV-Cross reports errors by exceptions, which do not leave this file.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Backends/Backends.h"

#include "Compiler/Backends/Passes.h"
#include "Support/Error.h"
#include "mlir/Pass/PassManager.h"

#include <spirv_glsl.hpp>
#include <spirv_hlsl.hpp>
#include <spirv_msl.hpp>

#include <set>

using namespace mlir;
using namespace mlir::tospirv;
using spirv::Capability;

namespace {
class SourceBackend : public TargetBackend {
public:
  bool canQueryBufferLength() const override { return false; }

  void buildTranslationPipeline(OpPassManager &pm) const override {
    TargetBackend::buildTranslationPipeline(pm);
    pm.addPass(createPrepareForSourcePass());
  }

  FailureOr<KernelFile> serialize(spirv::ModuleOp module,
                                  ArrayRef<uint32_t> binary) const final;

private:
  /// Whether the language has what `capability` brings, with the same meaning.
  virtual bool canExpress(Capability capability) const = 0;
  /// May throw.
  virtual KernelFile translate(ArrayRef<uint32_t> binary) const = 0;
};
} // namespace

static bool isSubgroupCapability(Capability capability) {
  return llvm::is_contained(
      {Capability::GroupNonUniform, Capability::GroupNonUniformArithmetic,
       Capability::GroupNonUniformBallot, Capability::GroupNonUniformShuffle},
      capability);
}

FailureOr<KernelFile>
SourceBackend::serialize(spirv::ModuleOp module,
                         ArrayRef<uint32_t> binary) const {
  auto entry = *module.getOps<spirv::EntryPointOp>().begin();
  auto refuse = [&] {
    return emitError(entry.getLoc())
           << "the back end '" << getName() << "' cannot express ";
  };
  for (Capability capability : module.getVceTripleAttr().getCapabilities())
    if (capability != Capability::Shader && capability != Capability::Matrix &&
        !isSubgroupCapability(capability) && !canExpress(capability))
      return refuse() << "the capability "
                      << spirv::stringifyCapability(capability)
                      << "; remove it from the target";

  Result<KernelFile> file = capture([&] { return translate(binary); });
  if (!file)
    return refuse() << "this kernel: " << file.error();
  // SPIRV-Cross leaves a comment for an instruction that it does not know.
  if (auto [before, rest] =
          StringRef(file->contents).split("// unimplemented ");
      !rest.empty())
    return refuse() << "this kernel: SPIRV-Cross lacks "
                    << rest.split('\n').first;

  // A kernel's name may be any text, so it appears only in this comment.
  // Escapes keep it on one line, and the closing quote keeps a final backslash
  // from continuing that line.
  std::string heading = "// Kernel \"";
  llvm::raw_string_ostream stream(heading);
  llvm::printEscapedString(entry.getFn(), stream);
  file->contents.insert(0, heading + "\"\n");
  return std::move(*file);
}

/// Sets what all languages share. Returns the module's resources.
static spirv_cross::ShaderResources
configure(spirv_cross::CompilerGLSL &compiler) {
  // A symbol may be any text, such as a keyword or the name of a macro.
  for (uint32_t id = 1; id < compiler.get_current_id_bound(); ++id)
    compiler.set_name(id, "");
  spirv_cross::EntryPoint entry = compiler.get_entry_points_and_stages()[0];
  compiler.rename_entry_point(entry.name, "main", entry.execution_model);

  spirv_cross::ShaderResources resources = compiler.get_shader_resources();
  for (const spirv_cross::Resource &block : resources.push_constant_buffers)
    compiler.set_name(block.id, "constants");
  std::map<uint32_t, unsigned> views;
  for (const spirv_cross::Resource &buffer : resources.storage_buffers) {
    uint32_t binding =
        compiler.get_decoration(buffer.id, spv::DecorationBinding);
    unsigned view = views[binding]++;
    compiler.set_name(buffer.id, view ? concat("buffer", binding, "view", view)
                                      : concat("buffer", binding));
  }

  // With a variable for each instruction, loads stay in their place and each
  // result is rounded or wrapped to its own type.
  spirv_cross::CompilerGLSL::Options options = compiler.get_common_options();
  options.force_temporary = true;
  compiler.set_common_options(options);
  return resources;
}

/// A compiler may take views of different types for different memory, and
/// reorder their accesses unless they are volatile.
static void orderAliases(spirv_cross::Compiler &compiler,
                         const spirv_cross::ShaderResources &resources) {
  for (const spirv_cross::Resource &buffer : resources.storage_buffers)
    if (compiler.has_decoration(buffer.id, spv::DecorationAliased))
      compiler.set_decoration(buffer.id, spv::DecorationVolatile);
}

namespace {
/// Declares every result with NoContraction `precise`. SPIRV-Cross does so only
/// for floats, which leaves a comparison of floats open to fast math.
template <typename Compiler>
class PreciseWriter : public Compiler {
public:
  explicit PreciseWriter(ArrayRef<uint32_t> binary)
      : Compiler(binary.data(), binary.size()) {
    // `configure` leaves a temporary no name but its number.
    for (uint32_t id = 1; id < this->get_current_id_bound(); ++id)
      if (this->has_decoration(id, spv::DecorationNoContraction))
        preciseNames.insert(this->get_fallback_name(id));
  }

private:
  using spirv_cross::CompilerGLSL::variable_decl;

  std::string variable_decl(const spirv_cross::SPIRType &type,
                            const std::string &name, uint32_t id) override {
    bool lacksQualifier = preciseNames.contains(name) &&
                          !spirv_cross::type_is_floating_point(type);
    return (lacksQualifier ? "precise " : "") +
           spirv_cross::CompilerGLSL::variable_decl(type, name, id);
  }

  std::set<std::string> preciseNames;
};
} // namespace

//===----------------------------------------------------------------------===//
// Metal
//===----------------------------------------------------------------------===//

namespace {
class MetalBackend final : public SourceBackend {
  /// The last entry of a buffer argument table.
  static constexpr uint32_t kConstantSlot = 30;

  StringRef getName() const override { return "metal"; }

  StringRef getPreset() const override {
    return R"({
      "capabilities": [
        "Shader", "Int8", "Int16", "Float16", "StorageBuffer8BitAccess",
        "StorageBuffer16BitAccess", "GroupNonUniform", "RoundingModeRTE"],
      "extensions": [
        "SPV_KHR_storage_buffer_storage_class", "SPV_KHR_8bit_storage",
        "SPV_KHR_16bit_storage", "SPV_KHR_float_controls"],
      "limits": {
        "workgroup_size": [1024, 1024, 1024], "workgroup_invocations": 1024,
        "workgroup_memory": 32768, "push_constant_bytes": 4096,
        "storage_buffers": 30, "storage_buffer_range": 268435456},
      "quirks": {"max_loop_iterations": 0}})";
  }

  bool canExpress(Capability capability) const override {
    return llvm::is_contained({Capability::Int8, Capability::Int16,
                               Capability::Int64, Capability::Float16,
                               Capability::RoundingModeRTE,
                               Capability::StorageBuffer8BitAccess,
                               Capability::StorageBuffer16BitAccess,
                               Capability::GroupNonUniformShuffleRelative},
                              capability);
  }

  KernelFile translate(ArrayRef<uint32_t> binary) const override {
    spirv_cross::CompilerMSL compiler(binary.data(), binary.size());
    spirv_cross::ShaderResources resources = configure(compiler);
    orderAliases(compiler, resources);
    // For NoContraction SPIRV-Cross calls `fma(x, y, 0)` in a function that is
    // never optimized, which is slow and loses the sign of a zero. The lines at
    // the head of the file keep plain operators strict instead.
    for (uint32_t id = 1; id < compiler.get_current_id_bound(); ++id)
      compiler.unset_decoration(id, spv::DecorationNoContraction);
    spirv_cross::CompilerMSL::Options options;
    options.set_msl_version(2, 3);
    compiler.set_msl_options(options);

    auto bind = [&](uint32_t set, uint32_t binding, uint32_t slot) {
      spirv_cross::MSLResourceBinding resource;
      resource.stage = spv::ExecutionModelGLCompute;
      resource.desc_set = set;
      resource.binding = binding;
      resource.msl_buffer = slot;
      compiler.add_msl_resource_binding(resource);
    };
    for (const spirv_cross::Resource &buffer : resources.storage_buffers) {
      uint32_t binding =
          compiler.get_decoration(buffer.id, spv::DecorationBinding);
      if (binding >= kConstantSlot)
        fail("it has more than ", kConstantSlot,
             " bindings; lower the target's storage_buffers");
      bind(/*set=*/0, binding, binding);
    }
    bind(spirv_cross::kPushConstDescSet, spirv_cross::kPushConstBinding,
         kConstantSlot);

    KernelFile file;
    // Metal's default is to assume that no float is NaN or infinite. Even
    // without that it may fuse a product with a sum.
    file.contents = "#ifdef __FAST_MATH__\n"
                    "#error \"compile this kernel with -fno-fast-math\"\n"
                    "#endif\n"
                    "#pragma METAL fp contract(off)\n" +
                    compiler.compile();
    file.suffix = ".metal";
    file.entryPoint = compiler.get_cleansed_entry_point_name(
        "main", spv::ExecutionModelGLCompute);
    file.language = "msl";
    file.languageVersion = "2.3";
    if (!resources.push_constant_buffers.empty())
      file.pushConstantSlot = kConstantSlot;
    return file;
  }
};
} // namespace

std::unique_ptr<TargetBackend> tospirv::createMetalBackend() {
  return std::make_unique<MetalBackend>();
}

//===----------------------------------------------------------------------===//
// GLSL
//===----------------------------------------------------------------------===//

namespace {
/// Writes one source for both OpenGL and Vulkan.
class GLSLWriter final : public PreciseWriter<spirv_cross::CompilerGLSL> {
public:
  using PreciseWriter::PreciseWriter;

private:
  /// SPIRV-Cross writes nothing for a cast between an f64 and its two words.
  std::string bitcast_glsl_op(const spirv_cross::SPIRType &to,
                              const spirv_cross::SPIRType &from) override {
    using spirv_cross::SPIRType;
    if (to.basetype == SPIRType::Double && from.basetype == SPIRType::UInt)
      return "packDouble2x32";
    if (to.basetype == SPIRType::UInt && from.basetype == SPIRType::Double)
      return "unpackDouble2x32";
    return CompilerGLSL::bitcast_glsl_op(to, from);
  }

  /// The members are 32-bit scalars, so both layouts give the same offsets.
  void emit_push_constant_block(const spirv_cross::SPIRVariable &var) override {
    statement("#ifdef VULKAN");
    CompilerGLSL::emit_push_constant_block(var);
    statement("#else");
    statement("layout(binding = 0, std140) uniform Constants");
    begin_scope();
    const spirv_cross::SPIRType &block = get_variable_data_type(var);
    for (auto [index, member] : llvm::enumerate(block.member_types))
      emit_struct_member(block, member, index);
    end_scope_decl(to_name(var.self));
    statement("#endif");
  }
};

class GLSLBackend final : public SourceBackend {
  StringRef getName() const override { return "glsl"; }

  StringRef getPreset() const override {
    return R"({
      "capabilities": ["Shader", "Float64"],
      "limits": {
        "workgroup_size": [1024, 1024, 64], "workgroup_invocations": 1024,
        "workgroup_memory": 32768, "push_constant_bytes": 128,
        "storage_buffers": 8}})";
  }

  void buildTranslationPipeline(OpPassManager &pm) const override {
    SourceBackend::buildTranslationPipeline(pm);
    pm.addPass(createMergeViewsPass());
  }

  bool canExpress(Capability capability) const override {
    return llvm::is_contained(
        {Capability::Float64, Capability::GroupNonUniformShuffleRelative},
        capability);
  }

  KernelFile translate(ArrayRef<uint32_t> binary) const override {
    GLSLWriter compiler(binary);
    spirv_cross::ShaderResources resources = configure(compiler);
    orderAliases(compiler, resources);
    spirv_cross::CompilerGLSL::Options options = compiler.get_common_options();
    options.version = 450;
    options.vulkan_semantics = true;
    compiler.set_common_options(options);
    // OpenGL has no sets, and Vulkan's default is 0.
    for (const spirv_cross::Resource &buffer : resources.storage_buffers)
      compiler.unset_decoration(buffer.id, spv::DecorationDescriptorSet);

    KernelFile file;
    file.contents = compiler.compile();
    file.suffix = ".comp";
    file.entryPoint = "main";
    file.language = "glsl";
    file.languageVersion = "450";
    if (!resources.push_constant_buffers.empty())
      file.pushConstantSlot = 0;
    return file;
  }
};
} // namespace

std::unique_ptr<TargetBackend> tospirv::createGLSLBackend() {
  return std::make_unique<GLSLBackend>();
}

//===----------------------------------------------------------------------===//
// HLSL
//===----------------------------------------------------------------------===//

namespace {
class HLSLBackend final : public SourceBackend {
  static constexpr uint32_t kConstantSlot = 0;
  static constexpr uint32_t kWorkgroupCountSlot = 1;

  StringRef getName() const override { return "hlsl"; }

  StringRef getPreset() const override {
    return R"({
      "capabilities": ["Shader"],
      "limits": {
        "workgroup_size": [1024, 1024, 64], "workgroup_invocations": 1024,
        "workgroup_memory": 32768, "push_constant_bytes": 128,
        "storage_buffers": 8},
      "quirks": {"max_loop_iterations": 0}})";
  }

  bool canExpress(Capability capability) const override { return false; }

  KernelFile translate(ArrayRef<uint32_t> binary) const override {
    PreciseWriter<spirv_cross::CompilerHLSL> compiler(binary);
    spirv_cross::ShaderResources resources = configure(compiler);
    spirv_cross::CompilerHLSL::Options options;
    options.shader_model = 60;
    // Direct3D has a resource in one state at a time. If even read-only buffers
    // are UAVs, a launch can give one array to several bindings.
    options.force_storage_buffer_as_uav = true;
    compiler.set_hlsl_options(options);

    // Two resources cannot share a register, and a buffer of bytes serves all
    // views. So the later ones take the name of the first, and are not
    // declared.
    std::map<uint32_t, std::string> names;
    for (const spirv_cross::Resource &buffer : resources.storage_buffers) {
      auto [entry, isFirst] = names.try_emplace(
          compiler.get_decoration(buffer.id, spv::DecorationBinding),
          compiler.get_name(buffer.id));
      compiler.set_name(buffer.id, entry->second);
      compiler.set_remapped_variable_state(buffer.id, !isFirst);
    }

    KernelFile file;
    if (!resources.push_constant_buffers.empty()) {
      spirv_cross::HLSLResourceBinding resource;
      resource.stage = spv::ExecutionModelGLCompute;
      resource.desc_set = spirv_cross::ResourceBindingPushConstantDescriptorSet;
      resource.binding = spirv_cross::ResourceBindingPushConstantBinding;
      resource.cbv.register_binding = kConstantSlot;
      compiler.add_hlsl_resource_binding(resource);
      file.pushConstantSlot = kConstantSlot;
    }
    // HLSL has no system value for the workgroup counts, so they come from a
    // constant buffer.
    if (uint32_t counts = compiler.remap_num_workgroups_builtin()) {
      compiler.set_decoration(counts, spv::DecorationDescriptorSet, 0);
      compiler.set_decoration(counts, spv::DecorationBinding,
                              kWorkgroupCountSlot);
      file.workgroupCountSlot = kWorkgroupCountSlot;
    }
    file.contents = compiler.compile();
    file.suffix = ".hlsl";
    file.entryPoint = "main";
    file.language = "hlsl";
    file.languageVersion = "6.0";
    return file;
  }
};
} // namespace

std::unique_ptr<TargetBackend> tospirv::createHLSLBackend() {
  return std::make_unique<HLSLBackend>();
}
