//===- Runtime.h - Runs bundles on Vulkan -------------------------*- C -*-===//
//
// The C API of the runtime; docs/c-api.md is its manual.
//
// A function that can fail returns an error, or null on success, and on failure
// leaves its outputs as they were. Each function has finished its work on the
// device when it returns. Objects may be destroyed in any order, and destroying
// null does nothing. A device and the objects made from it are for one thread
// at a time; separate devices are independent.
//
// RuntimeVulkan.h has the functions that take an application's Vulkan handles.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_RUNTIME_H
#define CONVERTTOSPIRV_RUNTIME_H

// NOLINTBEGIN(readability-identifier-naming)

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tospirv_error tospirv_error;
typedef struct tospirv_device tospirv_device;
typedef struct tospirv_program tospirv_program;
typedef struct tospirv_array tospirv_array;

//===----------------------------------------------------------------------===//
// Errors
//===----------------------------------------------------------------------===//

/// The message lives as long as the error.
const char *tospirv_error_message(const tospirv_error *error);
void tospirv_error_destroy(tospirv_error *error);

//===----------------------------------------------------------------------===//
// Devices
//===----------------------------------------------------------------------===//

/// Opens a device, numbered as by `tospirv-run --list-devices`: 0 is of the
/// fastest kind.
tospirv_error *tospirv_device_create(uint32_t index, tospirv_device **device);
void tospirv_device_destroy(tospirv_device *device);

/// Returns the JSON to compile for. It lives as long as the device.
const char *tospirv_device_target(const tospirv_device *device);

//===----------------------------------------------------------------------===//
// Arrays
//===----------------------------------------------------------------------===//

typedef enum tospirv_element {
  TOSPIRV_I1, ///< A byte that holds 0 or 1.
  TOSPIRV_I8,
  TOSPIRV_I16,
  TOSPIRV_I32,
  TOSPIRV_I64,
  TOSPIRV_F16,
  TOSPIRV_BF16,
  TOSPIRV_F32,
  TOSPIRV_F64,
  TOSPIRV_INDEX, ///< An `int32_t`.
} tospirv_element;

/// In a signature, a size of -1 stands for any. A scalar has rank 0.
typedef struct tospirv_type {
  tospirv_element element;
  size_t rank;
  const int64_t *shape;
} tospirv_type;

/// Makes a dense row-major array on the device, with a copy of `size` bytes of
/// `data`. If `data` is null and `size` is 0, the contents are undefined.
tospirv_error *tospirv_array_create(tospirv_device *device, tospirv_type type,
                                    const void *data, size_t size,
                                    tospirv_array **array);
void tospirv_array_destroy(tospirv_array *array);

/// The type's shape lives as long as the array.
tospirv_type tospirv_array_type(const tospirv_array *array);
/// Returns the bytes of all the elements.
size_t tospirv_array_size(const tospirv_array *array);

/// These copy the whole array, so `size` must be its size.
tospirv_error *tospirv_array_write(tospirv_array *array, const void *data,
                                   size_t size);
tospirv_error *tospirv_array_read(const tospirv_array *array, void *data,
                                  size_t size);

//===----------------------------------------------------------------------===//
// Programs
//===----------------------------------------------------------------------===//

/// Loads the first variant of a bundle that the device can run, and uploads its
/// constants. The directory is not needed afterwards.
tospirv_error *tospirv_program_load(tospirv_device *device,
                                    const char *directory,
                                    tospirv_program **program);
void tospirv_program_destroy(tospirv_program *program);

typedef struct tospirv_signature {
  size_t argument_count;
  const tospirv_type *arguments;
  size_t result_count;
  const tospirv_type *results;
} tospirv_signature;

/// What the signature points to lives as long as the program.
tospirv_error *tospirv_program_signature(const tospirv_program *program,
                                         const char *function,
                                         tospirv_signature *signature);

/// Calls a function. Each result is a new array for the caller to destroy.
/// After an error, mutable arguments and globals may be partly updated.
tospirv_error *
tospirv_program_call(tospirv_program *program, const char *function,
                     tospirv_array *const *arguments, size_t argument_count,
                     tospirv_array **results, size_t result_count);

#ifdef __cplusplus
} // extern "C"
#endif

// NOLINTEND(readability-identifier-naming)

#endif // CONVERTTOSPIRV_RUNTIME_H
