//===- OpenBundle.h - The bundle that the command line names ----*- C++ -*-===//

#ifndef CONVERTTOSPIRV_TOOLS_TOSPIRV_RUN_OPENBUNDLE_H
#define CONVERTTOSPIRV_TOOLS_TOSPIRV_RUN_OPENBUNDLE_H

#include "Bundle/Reader.h"
#include "Interruption.h"
#include "Run.h"

#include <filesystem>
#include <optional>

namespace mlir::tospirv::runtime {

/// A bundle whose files stay as they are while this object lives.
class OpenBundle {
public:
  /// Opens the options' program. If that is source, compiles it first, for the
  /// options' targets or else for `device`.
  OpenBundle(const RunOptions &options, const TargetDescription &device);

  const bundle::Reader &getReader() const { return *reader; }

  /// It has only the variants that the options allow.
  bundle::Manifest manifest;

private:
  /// A bundle may hold gigabytes of weights, so one that was compiled here must
  /// not be left behind.
  std::optional<ScratchDirectory> scratch;
  std::optional<bundle::Reader> reader;
};

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_TOOLS_TOSPIRV_RUN_OPENBUNDLE_H
