//===- Tools.h - What our tools need of the pass ----------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_CONVERSION_TOOLS_H
#define CONVERTTOSPIRV_CONVERSION_TOOLS_H

#include "mlir/Pass/Pass.h"

namespace mlir::tospirv {

using RegistryFn = void (*)(DialectRegistry &);

/// Creates a `convert-to-spirv` that registers the dialect extensions itself,
/// by calling `addExtensions` when it is asked for its dependent dialects. This
/// is for a pass plugin, which has no other access to the tool's registry.
std::unique_ptr<Pass> createPassWithExtensions(RegistryFn addExtensions);

/// Prints, on one line, the dialects of `registry` that implement the
/// interface.
void printConvertibleDialects(const DialectRegistry &registry, raw_ostream &os);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_CONVERSION_TOOLS_H
