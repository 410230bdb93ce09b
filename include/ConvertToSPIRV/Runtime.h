//===- Runtime.h - Runs bundles on Vulkan -------------------------*- C -*-===//
//
// The C API of the runtime; docs/c-api.md is its manual. A *bundle* is what
// tospirv-compile writes. To run one, open a device, load the bundle on it as a
// program, make arrays for the arguments, and call a function.
//
// - A function that can fail returns an error, which the caller must destroy,
//   or null on success. On failure it leaves its outputs as they were.
// - Each function has finished its work on the device when it returns, unless
//   the application makes asynchronous calls.
// - Objects may be destroyed in any order, and destroying null does nothing.
// - A device and the objects made from it are for one thread at a time.
//   Separate devices are independent.
//
// RuntimeVulkan.h has the functions that take an application's Vulkan handles.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_RUNTIME_H
#define CONVERTTOSPIRV_RUNTIME_H

// NOLINTBEGIN(readability-identifier-naming)

#include <stdbool.h>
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

/// Opens a device, numbered as by `tospirv-run --list-devices`. Discrete GPUs
/// come first and CPUs last, so 0 is a good default.
tospirv_error *tospirv_device_create(uint32_t index, tospirv_device **device);
void tospirv_device_destroy(tospirv_device *device);

/// Returns a description of the device as JSON. Saved to a file, it can be
/// given to `tospirv-compile --target`. The text lives as long as the device.
const char *tospirv_device_target(const tospirv_device *device);

/// Waits for all work on the device. Fails if an asynchronous call has failed,
/// and no function has returned that error yet.
tospirv_error *tospirv_device_wait(tospirv_device *device);

/// Names the folder in which programs that are loaded from now on keep their
/// compiled pipelines for later processes. With null, they keep none. Until
/// this is called, it is a folder in the user's cache.
tospirv_error *tospirv_device_set_cache_directory(tospirv_device *device,
                                                  const char *directory);

/// Receives the text of one print: `size` bytes and then a zero, which live
/// until it returns. It runs inside the call that prints, on the caller's
/// thread, and must not use the device or what was made from it.
typedef void (*tospirv_print_handler)(void *context, const char *text,
                                      size_t size);

/// Sends what the device's programs print to `handler`, or nowhere if that is
/// null. Until this is called, the text goes to `stdout`.
tospirv_error *tospirv_device_set_print_handler(tospirv_device *device,
                                                tospirv_print_handler handler,
                                                void *context);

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
  /// The sign only tells how to read a result: an integer argument takes a
  /// signed or an unsigned array of its width. MLIR's `si8` to `si64` are
  /// `TOSPIRV_I8` to `TOSPIRV_I64`.
  TOSPIRV_UI8,
  TOSPIRV_UI16,
  TOSPIRV_UI32,
  TOSPIRV_UI64,
  /// The real part, and then the imaginary part.
  TOSPIRV_COMPLEX_F16,
  TOSPIRV_COMPLEX_F32,
  TOSPIRV_COMPLEX_F64,
  /// MLIR's 8-bit floats of these names.
  TOSPIRV_F8E5M2,
  TOSPIRV_F8E4M3,
  TOSPIRV_F8E3M4,
  TOSPIRV_F8E4M3FN,
  TOSPIRV_F8E5M2FNUZ,
  TOSPIRV_F8E4M3FNUZ,
  TOSPIRV_F8E4M3B11FNUZ,
  TOSPIRV_F8E8M0FNU,
} tospirv_element;

/// The type of an array. `shape` points to `rank` sizes, and a scalar has rank
/// 0. In a signature, a size of -1 is dynamic: it takes any.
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

/// Lets the next call that takes the array overwrite it, where the program has
/// marked that argument `bufferization.writable`. That call *consumes* the
/// array, even if it fails: to read, write or pass it afterwards is an error.
/// It must still be destroyed.
tospirv_error *tospirv_array_give_up(tospirv_array *array);

/// The type's shape lives as long as the array.
tospirv_type tospirv_array_type(const tospirv_array *array);
/// Returns the bytes of all the elements.
size_t tospirv_array_size(const tospirv_array *array);

/// These copy the whole array, so `size` must be its size. A write takes its
/// turn after the asynchronous calls so far, and waits only if many megabytes
/// are waiting for theirs. A read waits for those that write the array, and
/// fails if one of them has.
tospirv_error *tospirv_array_write(tospirv_array *array, const void *data,
                                   size_t size);
tospirv_error *tospirv_array_read(const tospirv_array *array, void *data,
                                  size_t size);

/// Tells, without waiting, whether the calls that write the array have ended.
tospirv_error *tospirv_array_is_ready(const tospirv_array *array, bool *ready);

//===----------------------------------------------------------------------===//
// Programs
//===----------------------------------------------------------------------===//

/// Loads the bundle at `path`, a directory or a single file, and uploads its
/// constants. If it was compiled for several targets, the first that the device
/// can run is taken. The path is not needed afterwards. If a compiler is
/// writing to it, the earlier bundle or the new one is loaded, whole.
tospirv_error *tospirv_program_load(tospirv_device *device, const char *path,
                                    tospirv_program **program);
/// The same for the `size` bytes of a single file. They may have any alignment,
/// and are not needed afterwards.
tospirv_error *tospirv_program_load_memory(tospirv_device *device,
                                           const void *data, size_t size,
                                           tospirv_program **program);
void tospirv_program_destroy(tospirv_program *program);

size_t tospirv_program_function_count(const tospirv_program *program);
/// Returns null if `index` is not below the count. A name lives as long as the
/// program.
const char *tospirv_program_function_name(const tospirv_program *program,
                                          size_t index);

typedef struct tospirv_signature {
  size_t argument_count;
  const tospirv_type *arguments;
  size_t result_count;
  const tospirv_type *results;
} tospirv_signature;

/// Gives the types of a function's arguments and results. What the signature
/// points to lives as long as the program.
tospirv_error *tospirv_program_signature(const tospirv_program *program,
                                         const char *function,
                                         tospirv_signature *signature);

/// What a function may do to an argument.
typedef enum tospirv_access {
  TOSPIRV_READ,     ///< It leaves the array as it is.
  TOSPIRV_MUTABLE,  ///< It updates the array, which is a `memref`.
  TOSPIRV_WRITABLE, ///< It may overwrite the array, if that is given up.
} tospirv_access;

tospirv_error *tospirv_program_argument_access(const tospirv_program *program,
                                               const char *function,
                                               size_t argument,
                                               tospirv_access *access);

/// Calls a function. Each result is a new array for the caller to destroy.
/// After an error, mutable arguments and globals may be partly updated.
tospirv_error *
tospirv_program_call(tospirv_program *program, const char *function,
                     tospirv_array *const *arguments, size_t argument_count,
                     tospirv_array **results, size_t result_count);

/// The same, but does not wait for the device. The results can be passed to the
/// next call at once, and anything may be destroyed meanwhile.
///
/// If a kernel fails, the error arrives where the application waits: on reading
/// a result, in `tospirv_device_wait`, or in a later call. Calls that are made
/// before it has arrived fail with it.
tospirv_error *tospirv_program_call_async(tospirv_program *program,
                                          const char *function,
                                          tospirv_array *const *arguments,
                                          size_t argument_count,
                                          tospirv_array **results,
                                          size_t result_count);

#ifdef __cplusplus
} // extern "C"
#endif

// NOLINTEND(readability-identifier-naming)

#endif // CONVERTTOSPIRV_RUNTIME_H
