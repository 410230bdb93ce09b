//===- CompilerC.h - Compiles source to bundles, in memory --------*- C -*-===//
//
// The C API of the compiler; docs/compiler-c-api.md is its manual. It does what
// tospirv-compile does, from MLIR in memory to a bundle in memory, which
// `tospirv_program_load_memory` of Runtime.h can load. Neither of the two
// libraries needs the other.
//
// - Only `tospirv_compile` reports errors, also those in making its options.
// - Nothing is printed, and no file is written.
// - Any number of threads may compile at once. They may share options that no
//   thread is changing.
// - Destroying null does nothing.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_COMPILERC_H
#define CONVERTTOSPIRV_COMPILERC_H

// NOLINTBEGIN(readability-identifier-naming)

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tospirv_options tospirv_options;
typedef struct tospirv_compilation tospirv_compilation;

/// Returns the compiler's release, such as "0.1.0".
const char *tospirv_compiler_version(void);

//===----------------------------------------------------------------------===//
// Options
//===----------------------------------------------------------------------===//

/// Returns the default options, or null if memory has run out.
tospirv_options *tospirv_options_create(void);
void tospirv_options_destroy(tospirv_options *options);

/// Adds a copy of an option of tospirv-compile, whose `name` has no leading
/// dashes: "target" with "vulkan-portable", say. For one that takes no value,
/// such as "fast-math", `value` is null. A target may also be JSON text, as
/// from `tospirv_device_target`.
void tospirv_options_add(tospirv_options *options, const char *name,
                         const char *value);

/// Is told how far a compilation is, and returns 0 to go on or anything else to
/// cancel it. `step` is a few words for a person, which live until the handler
/// returns. Of the `kernels` that have been found so far, some are `finished`.
typedef int (*tospirv_progress_handler)(void *context, const char *step,
                                        size_t finished, size_t kernels);

/// Has `tospirv_compile` call `handler` on its caller's thread: at the start,
/// and then ten times a second.
void tospirv_options_set_progress_handler(tospirv_options *options,
                                          tospirv_progress_handler handler,
                                          void *context);

//===----------------------------------------------------------------------===//
// Compiling
//===----------------------------------------------------------------------===//

/// Compiles the `size` bytes of `source`, which are MLIR text or bytecode. They
/// need no alignment and no final zero. Diagnostics and profiles call the
/// source `name`. No argument is needed afterwards.
///
/// Whatever its status, the caller must destroy the result. That is null if
/// memory has run out, which the functions below report as a failure.
tospirv_compilation *tospirv_compile(const tospirv_options *options,
                                     const void *source, size_t size,
                                     const char *name);
void tospirv_compilation_destroy(tospirv_compilation *compilation);

typedef enum tospirv_status {
  TOSPIRV_COMPILED,
  TOSPIRV_FAILED,    ///< The diagnostics say why.
  TOSPIRV_CANCELLED, ///< The progress handler asked for it.
} tospirv_status;

tospirv_status
tospirv_compilation_status(const tospirv_compilation *compilation);

/// Returns what tospirv-compile would print, in UTF-8: errors, warnings and
/// remarks, or an empty string. The text lives as long as the compilation.
const char *
tospirv_compilation_diagnostics(const tospirv_compilation *compilation);

/// These give the bundle as a single file, whose bytes live as long as the
/// compilation. Unless the status is `TOSPIRV_COMPILED`, they give null and 0.
const void *tospirv_compilation_bundle(const tospirv_compilation *compilation);
size_t tospirv_compilation_bundle_size(const tospirv_compilation *compilation);

#ifdef __cplusplus
} // extern "C"
#endif

// NOLINTEND(readability-identifier-naming)

#endif // CONVERTTOSPIRV_COMPILERC_H
