//===- ToSPIRVInterface.cpp - Gathering from dialects ---------------------===//

#include "ConvertToSPIRV/ToSPIRVInterface.h"

#include "Conversion/Inventory.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::tospirv;

Inventory::Inventory(Operation *root) : root(root) {
  llvm::SmallSetVector<Attribute, 8> attributes;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op != root)
      ops.push_back(op);
    if (Dialect *dialect = op->getDialect())
      dialects.insert(dialect);
    if (!op->getRawDictionaryAttrs().empty())
      attributes.insert(op->getRawDictionaryAttrs());
    for (Value result : op->getResults())
      types.try_emplace(result.getType(), op);
    for (Region &region : op->getRegions())
      for (Block &block : region)
        for (Value argument : block.getArguments())
          types.try_emplace(argument.getType(), op);
    // A function without a body has types, but no values of those types.
    if (op->getNumRegions() == 1 && op->getRegion(0).empty())
      if (auto function = dyn_cast<FunctionOpInterface>(op))
        for (Type type : llvm::concat<const Type>(function.getArgumentTypes(),
                                                  function.getResultTypes()))
          types.try_emplace(type, op);
  });
  for (Type type : types.keys())
    attributes.insert(TypeAttr::get(type));
  addDialectsOf(attributes.getArrayRef());
}

void Inventory::addInherentAttributes() {
  SmallVector<Attribute> attributes = {root->getAttrDictionary()};
  for (Operation *op : ops)
    attributes.push_back(op->getAttrDictionary());
  addDialectsOf(attributes);
}

void Inventory::addDialectsOf(ArrayRef<Attribute> attributes) {
  AttrTypeWalker walker;
  walker.addWalk([&](Attribute attr) { dialects.insert(&attr.getDialect()); });
  walker.addWalk([&](Type type) { dialects.insert(&type.getDialect()); });
  for (Attribute attribute : attributes)
    walker.walk(attribute);
}

Interfaces Inventory::getInterfaces() const {
  Interfaces interfaces = getLoadedInterfaces(root->getContext());
  llvm::erase_if(interfaces, [&](const ConvertToSPIRVPatternInterface *each) {
    return !dialects.contains(each->getDialect());
  });
  return interfaces;
}

Interfaces tospirv::getLoadedInterfaces(MLIRContext *context) {
  Interfaces interfaces;
  for (Dialect *dialect : context->getLoadedDialects())
    if (auto *interface = dyn_cast<ConvertToSPIRVPatternInterface>(dialect))
      interfaces.push_back(interface);
  // `getLoadedDialects` is documented to sort by name, but does not. The order
  // of the hooks must be fixed, or the output could differ from run to run.
  llvm::sort(interfaces, [](const auto *a, const auto *b) {
    return a->getDialect()->getNamespace() < b->getDialect()->getNamespace();
  });
  return interfaces;
}

const ConvertToSPIRVPatternInterface *tospirv::getInterface(Operation *op) {
  Dialect *dialect = op->getDialect();
  return dialect ? dyn_cast<ConvertToSPIRVPatternInterface>(dialect) : nullptr;
}

void mlir::populateConversionTargetFromOperation(
    Operation *root, ConversionTarget &target,
    SPIRVTypeConverter &typeConverter, RewritePatternSet &patterns) {
  Inventory inventory(root);
  inventory.addInherentAttributes();
  for (const auto *interface : inventory.getInterfaces())
    interface->populateConvertToSPIRVConversionPatterns(target, typeConverter,
                                                        patterns);
}

bool tospirv::isNativeScalar(Type type, const spirv::TargetEnv &targetEnv) {
  using spirv::Capability;
  if (type.isIndex() || type.isInteger(1) || type.isInteger(32) || type.isF32())
    return true;
  return (type.isInteger(8) && targetEnv.allows(Capability::Int8)) ||
         (type.isInteger(16) && targetEnv.allows(Capability::Int16)) ||
         (type.isInteger(64) && targetEnv.allows(Capability::Int64)) ||
         (type.isF16() && targetEnv.allows(Capability::Float16)) ||
         (type.isF64() && targetEnv.allows(Capability::Float64));
}

bool tospirv::isNativeVector(Type type, const spirv::TargetEnv &targetEnv) {
  auto vector = dyn_cast<VectorType>(type);
  if (!vector || vector.getRank() != 1 || vector.isScalable() ||
      !isNativeScalar(vector.getElementType(), targetEnv))
    return false;
  int64_t lanes = vector.getDimSize(0);
  return (lanes >= 2 && lanes <= 4) ||
         ((lanes == 8 || lanes == 16) &&
          targetEnv.allows(spirv::Capability::Vector16));
}
