//===- Programs.cpp - The C API of loading and reflection -----------------===//

#include "Runtime/CAPI/Handles.h"

using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;

tospirv_error *tospirv_program_load(tospirv_device *device, const char *path,
                                    tospirv_program **program) {
  return guard([&] {
    require(device, "device");
    require(path, "path");
    require(program, "program");
    bundle::Reader reader(toPath(path));
    std::unique_ptr<tospirv_program> loaded(
        new tospirv_program{{device->executor, reader, reader.readManifest(),
                             device->cacheDirectory}});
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
