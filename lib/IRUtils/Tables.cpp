//===- Tables.cpp - Constant tensors as globals ---------------------------===//

#include "IRUtils/Tables.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tospirv;

MemRefType tospirv::getTableType(Type tensor) {
  auto type = cast<ShapedType>(tensor);
  if (!MemRefType::isValidElementType(type.getElementType()))
    return {};
  return MemRefType::get(type.getShape(), type.getElementType());
}

Value ConstantTables::get(arith::ConstantOp op) {
  Value &table = tables[op];
  if (table)
    return table;
  Operation *module = SymbolTable::getNearestSymbolTable(op);
  MemRefType type = getTableType(op.getType());
  if (!type || !module || !root->isAncestor(module))
    return {};
  OpBuilder b(op.getContext());
  StringAttr &name = globals[{module, op.getValue()}];
  if (!name) {
    auto global = memref::GlobalOp::create(
        b, op.getLoc(), ("table_" + Twine(globals.size())).str(),
        b.getStringAttr("private"), type, op.getValue(), /*constant=*/true,
        /*alignment=*/nullptr);
    name = symbols.getSymbolTable(module).insert(
        global, module->getRegion(0).front().begin());
  }
  b.setInsertionPoint(op);
  return table =
             memref::GetGlobalOp::create(b, op.getLoc(), type, name.getValue());
}
