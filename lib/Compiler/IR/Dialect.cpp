//===- Dialect.cpp - The tospirv dialect ----------------------------------===//

#include "Compiler/IR/Dialect.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tospirv;

#include "Compiler/IR/Dialect.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "Compiler/IR/Attributes.cpp.inc"

#define GET_OP_CLASSES
#include "Compiler/IR/Ops.cpp.inc"

static constexpr StringLiteral targetAttrName = "tospirv.target";

void ToSPIRVDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "Compiler/IR/Attributes.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "Compiler/IR/Ops.cpp.inc"
      >();
}

LogicalResult ToSPIRVDialect::verifyOperationAttribute(Operation *op,
                                                       NamedAttribute attr) {
  if (attr.getName() == StrategyAttr::attrName &&
      !isa<StrategyAttr>(attr.getValue()))
    return op->emitError() << attr.getName() << " must be a #tospirv.strategy";
  if (attr.getName() != targetAttrName)
    return success();
  auto json = dyn_cast<StringAttr>(attr.getValue());
  if (!json)
    return op->emitError() << attr.getName() << " must be a string of JSON";
  if (Result<TargetDescription> target = parseTarget(json.strref()); !target)
    return op->emitError(target.error());
  return success();
}

int64_t StrategyAttr::getWorkgroupSize() const {
  int64_t size = getReducers();
  for (AxisAttr axis : getAxes())
    size *= axis.getInvocations();
  return size;
}

void KernelOp::build(OpBuilder &builder, OperationState &state,
                     StringRef name) {
  state.getOrAddProperties<Properties>().setSymName(
      builder.getStringAttr(name));
  state.addRegion()->emplaceBlock();
}

LogicalResult LaunchOp::verifySymbolUses(SymbolTableCollection &symbols) {
  if (!symbols.lookupNearestSymbolFrom<KernelOp>(*this, getKernelAttr()))
    return emitOpError() << getKernelAttr() << " is not a kernel";
  if (!getWorkgroups().empty() && getWorkgroups().size() != 3)
    return emitOpError("needs three workgroup counts");
  return success();
}

void tospirv::setTarget(Operation *module, const TargetDescription &target) {
  module->setAttr(targetAttrName,
                  StringAttr::get(module->getContext(), printTarget(target)));
}

TargetDescription tospirv::getTarget(Operation *op) {
  for (; op; op = op->getParentOp())
    if (auto json = op->getAttrOfType<StringAttr>(targetAttrName))
      return *parseTarget(json.strref());
  return {};
}
