//===- RootUsersInterface.h - What its users say of a root ------*- C++ -*-===//
//
// The hooks of ConvertToSPIRVPatternInterface see only the root that they
// convert. But what a shader must have fixed is sometimes stated outside it, by
// a *user*: an op, such as `gpu.launch_func`, that refers to the root. A
// dialect that has roots may implement this interface as well, to bring such
// facts inside.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_ROOTUSERSINTERFACE_H
#define CONVERTTOSPIRV_ROOTUSERSINTERFACE_H

#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "mlir/IR/DialectInterface.h"
#include "mlir/IR/SymbolTable.h"

namespace mlir::tospirv {

class RootUsersInterface : public DialectInterface::Base<RootUsersInterface> {
public:
  RootUsersInterface(Dialect *dialect) : Base(dialect) {}

  /// Returns the root that `op`, an op of this dialect, refers to, or null.
  virtual Operation *findUsedRoot(Operation *op,
                                  SymbolTableCollection &symbols) const = 0;

  /// Runs once, before the phases, on each root that has `users` under the op
  /// that the pass runs on. `root` may be a copy of the op that they refer to.
  /// It must leave `users` as they are, and valid. Emits an error when it
  /// fails.
  virtual LogicalResult
  specializeRoot(Operation *root, ArrayRef<Operation *> users,
                 const spirv::TargetEnv &targetEnv) const = 0;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_ROOTUSERSINTERFACE_H
