//===- call.c - A user of the installed runtime ---------------------------===//
//
// Calls the bundle of examples/dense_layer.mlir, and checks the result.
//
//===----------------------------------------------------------------------===//

#include "ConvertToSPIRV/Runtime.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(tospirv_error *error) {
  if (error) {
    fprintf(stderr, "error: %s\n", tospirv_error_message(error));
    exit(1);
  }
}

int main(int argc, char **argv) {
  if (argc != 2)
    return 1;
  tospirv_device *device;
  tospirv_program *program;
  tospirv_signature signature;
  check(tospirv_device_create(0, &device));
  check(tospirv_program_load(device, argv[1], &program));
  check(tospirv_program_signature(program, "main", &signature));

  const float x[] = {1, 2, 3, 4, 5, 6}, bias[] = {10, 20, 30, 7};
  const float weights[] = {1, 0, 0, -1, 0, 1, 0, -1, 0, 0, 1, -1};
  const float *data[] = {x, weights, bias};
  const size_t sizes[] = {sizeof x, sizeof weights, sizeof bias};
  tospirv_array *arguments[3], *result;
  for (int i = 0; i < 3; ++i)
    check(tospirv_array_create(device, signature.arguments[i], data[i],
                               sizes[i], &arguments[i]));
  check(tospirv_program_call(program, "main", arguments, 3, &result, 1));

  const float want[] = {11, 22, 33, 1, 14, 25, 36, 0};
  float got[8];
  check(tospirv_array_read(result, got, sizeof got));
  const int wrong = memcmp(got, want, sizeof got) != 0;
  puts(wrong ? "The result is wrong." : "The result is right.");

  for (int i = 0; i < 3; ++i)
    tospirv_array_destroy(arguments[i]);
  tospirv_array_destroy(result);
  tospirv_program_destroy(program);
  tospirv_device_destroy(device);
  return wrong;
}
