//===- DebugInfo.h - Names and source lines in a binary ---------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_FINISH_DEBUGINFO_H
#define CONVERTTOSPIRV_FINISH_DEBUGINFO_H

#include "Finish/StandIns.h"

namespace mlir::tospirv {

/// On a `spirv.module`: its binary gets names and source lines.
inline constexpr StringLiteral kDebugInfoAttrName = "tospirv.debug_info";

/// Returns the name that `loc` gives to a value or a symbol, or an empty one.
StringRef getDebugName(Location loc);

/// Adds instructions to the functions of `module` that state the source lines
/// and the names which the locations in it have.
void addDebugInstructions(spirv::ModuleOp module);

/// Returns the names that the locations of functions and global variables have.
SymbolNames getDebugNames(spirv::ModuleOp module);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_FINISH_DEBUGINFO_H
