//===- PrintLog.h - Show what a kernel has printed --------------*- C++ -*-===//
//
// The two steps of a schedule that surround the launch of a kernel that prints.
// Bundle/PrintLog.h describes the log that the kernel writes in between.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_PRINTLOG_H
#define CONVERTTOSPIRV_LIB_RUNTIME_PRINTLOG_H

#include "Runtime/Executor.h"

namespace mlir::tospirv::runtime {

/// Empties `log`. It first runs the work so far, so that nothing is printed
/// after an earlier kernel has failed.
void clearLog(Executor &executor, const StorageRef &log);

/// Runs the work so far, and gives the text of each record in `log` to the
/// executor's print handler. If a kernel fails, that comes before the error.
void printLog(Executor &executor, const StorageRef &log,
              std::span<const std::string> formats);

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_LIB_RUNTIME_PRINTLOG_H
