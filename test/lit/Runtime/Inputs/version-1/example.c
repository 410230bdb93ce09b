// Calls a bundle twice from C, keeping the first result on the device.
//
//   tospirv-compile square.mlir -o square
//   c-api-example square

#include <ConvertToSPIRV/Runtime.h>

#include <stdio.h>
#include <stdlib.h>

static void check(tospirv_error *error) {
  if (!error)
    return;
  fprintf(stderr, "error: %s\n", tospirv_error_message(error));
  tospirv_error_destroy(error);
  exit(1);
}

int main(int argc, char **argv) {
  if (argc != 2) {
    fprintf(stderr, "usage: %s BUNDLE\n", argv[0]);
    return 1;
  }
  tospirv_device *device = NULL;
  tospirv_program *program = NULL;
  check(tospirv_device_create(0, &device));
  check(tospirv_program_load(device, argv[1], &program));

  float values[] = {1, 2, 3};
  const int64_t shape[] = {3};
  const tospirv_type type = {TOSPIRV_F32, 1, shape};
  tospirv_array *input = NULL;
  check(tospirv_array_create(device, type, values, sizeof(values), &input));

  tospirv_array *once = NULL;
  tospirv_array *twice = NULL;
  check(tospirv_program_call(program, "main", &input, 1, &once, 1));
  check(tospirv_program_call(program, "main", &once, 1, &twice, 1));
  check(tospirv_array_read(twice, values, sizeof(values)));
  printf("%g %g %g\n", values[0], values[1], values[2]);

  tospirv_array_destroy(twice);
  tospirv_array_destroy(once);
  tospirv_array_destroy(input);
  tospirv_program_destroy(program);
  tospirv_device_destroy(device);
  return 0;
}
