//===- CallTree.h - What an entry point uses --------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_FINISH_CALLTREE_H
#define CONVERTTOSPIRV_FINISH_CALLTREE_H

#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/IR/SymbolTable.h"

#include <set>

namespace mlir::tospirv {

/// The functions that an entry point reaches, and the global variables and
/// widths of floats that they use.
struct CallTree {
  CallTree(spirv::EntryPointOp entry, const SymbolTable &symbols);

  spirv::EntryPointOp entry;
  /// The entry point's own function comes first.
  SetVector<Operation *> functions;
  SetVector<spirv::GlobalVariableOp> variables;
  std::set<int32_t> floatWidths;
};

/// Returns the tree of each entry point of `module`.
SmallVector<CallTree, 1> getCallTrees(spirv::ModuleOp module);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_FINISH_CALLTREE_H
