//===- Programs.cpp - The C API of loading and reflection -----------------===//

#include "Runtime/CAPI/Handles.h"

using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;

static tospirv_program *load(tospirv_device &device,
                             const bundle::Reader &reader) {
  std::unique_ptr<tospirv_program> loaded(new tospirv_program{
      {device.executor, reader, reader.readManifest(), device.cacheDirectory}});
  for (const auto &function : loaded->program.getVariant().functions) {
    std::vector<tospirv_type> &types = loaded->types[&function];
    for (const auto *parameters : {&function.arguments, &function.results})
      for (const bundle::Parameter &parameter : *parameters)
        types.push_back(wrap(parameter.type, parameter.shape));
  }
  return loaded.release();
}

tospirv_error *tospirv_program_load(tospirv_device *device, const char *path,
                                    tospirv_program **program) {
  return guard([&] {
    require(device, "device");
    require(path, "path");
    require(program, "program");
    *program = load(*device, bundle::Reader(toPath(path)));
  });
}

tospirv_error *tospirv_program_load_memory(tospirv_device *device,
                                           const void *data, size_t size,
                                           tospirv_program **program) {
  return guard([&] {
    require(device, "device");
    std::span bytes =
        require(static_cast<const std::byte *>(data), size, "data");
    require(program, "program");
    *program = load(*device, bundle::Reader(bytes));
  });
}

void tospirv_program_destroy(tospirv_program *program) { delete program; }

size_t tospirv_program_function_count(const tospirv_program *program) {
  return program ? program->program.getVariant().functions.size() : 0;
}

const char *tospirv_program_function_name(const tospirv_program *program,
                                          size_t index) {
  if (index >= tospirv_program_function_count(program))
    return nullptr;
  return program->program.getVariant().functions[index].name.c_str();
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

static tospirv_access getAccess(const bundle::Parameter &argument) {
  if (argument.isMutable)
    return TOSPIRV_MUTABLE;
  return argument.isWritable ? TOSPIRV_WRITABLE : TOSPIRV_READ;
}

tospirv_error *tospirv_program_argument_access(const tospirv_program *program,
                                               const char *function,
                                               size_t argument,
                                               tospirv_access *access) {
  return guard([&] {
    const bundle::Function &found = getFunction(program, function);
    if (argument >= found.arguments.size())
      fail("'", found.name, "' has no argument ", argument, "; it takes ",
           found.arguments.size());
    require(access, "access") = getAccess(found.arguments[argument]);
  });
}
