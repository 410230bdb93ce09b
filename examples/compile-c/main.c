// Compiles a program for the device at hand, loads it and calls it, all in
// memory.

#include <ConvertToSPIRV/CompilerC.h>
#include <ConvertToSPIRV/Runtime.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char kSource[] =
    "func.func @square(%x: tensor<?xf32>) -> tensor<?xf32> {\n"
    "  %y = arith.mulf %x, %x : tensor<?xf32>\n"
    "  return %y : tensor<?xf32>\n"
    "}\n";

static void check(tospirv_error *error) {
  if (!error)
    return;
  fprintf(stderr, "error: %s\n", tospirv_error_message(error));
  tospirv_error_destroy(error);
  exit(1);
}

static tospirv_program *compileAndLoad(tospirv_device *device,
                                       const char *source) {
  tospirv_options *options = tospirv_options_create();
  tospirv_options_add(options, "target", tospirv_device_target(device));
  tospirv_compilation *result =
      tospirv_compile(options, source, strlen(source), "square.mlir");
  tospirv_options_destroy(options);
  // A compilation that succeeds may have warnings.
  fputs(tospirv_compilation_diagnostics(result), stderr);
  if (tospirv_compilation_status(result) != TOSPIRV_COMPILED)
    exit(1);

  const void *bundle = tospirv_compilation_bundle(result);
  size_t size = tospirv_compilation_bundle_size(result);
  tospirv_program *program = NULL;
  check(tospirv_program_load_memory(device, bundle, size, &program));
  tospirv_compilation_destroy(result);
  return program;
}

int main(void) {
  tospirv_device *device = NULL;
  check(tospirv_device_create(0, &device));
  tospirv_program *program = compileAndLoad(device, kSource);
  const char *function = tospirv_program_function_name(program, 0);

  float values[] = {1, 2, 3};
  const int64_t shape[] = {3};
  const tospirv_type type = {TOSPIRV_F32, 1, shape};
  tospirv_array *input = NULL;
  tospirv_array *output = NULL;
  check(tospirv_array_create(device, type, values, sizeof(values), &input));
  check(tospirv_program_call(program, function, &input, 1, &output, 1));
  check(tospirv_array_read(output, values, sizeof(values)));
  printf("%s: %g %g %g\n", function, values[0], values[1], values[2]);

  tospirv_array_destroy(output);
  tospirv_array_destroy(input);
  tospirv_program_destroy(program);
  tospirv_device_destroy(device);
  return 0;
}
