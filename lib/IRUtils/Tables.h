//===- Tables.h - Constant tensors as globals -------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_IRUTILS_TABLES_H
#define CONVERTTOSPIRV_LIB_IRUTILS_TABLES_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/SymbolTable.h"

namespace mlir::tospirv {

/// Returns the type of a memref that can hold the elements of `tensor`, or null
/// if there is none.
MemRefType getTableType(Type tensor);

/// Puts constant tensors in globals, of which equal constants share one.
class ConstantTables {
public:
  /// Nothing outside `root` is changed.
  explicit ConstantTables(Operation *root) : root(root) {}

  /// Returns a memref with the elements of `op`, a constant tensor. Null if
  /// `root` has no module for the global, or no memref has such elements.
  Value get(arith::ConstantOp op);

private:
  Operation *root;
  DenseMap<Operation *, Value> tables;
  /// The name of the global for each module and constant.
  DenseMap<std::pair<Operation *, Attribute>, StringAttr> globals;
  SymbolTableCollection symbols;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_IRUTILS_TABLES_H
