//===- Signs.cpp - Integer types that have a sign -------------------------===//
//
// `arith` computes only on signless integers. A front end whose own types have
// signs keeps them in signatures and in ops that merely move data, and casts
// where it computes:
//
//   func.func @main(%x: tensor<4xui8>) -> tensor<4xf32> {
//     %s = builtin.unrealized_conversion_cast %x
//         : tensor<4xui8> to tensor<4xi8>
//     %r = arith.uitofp %s : tensor<4xi8> to tensor<4xf32>
//
// Each op that computes says for itself how it reads the bits, so the signs can
// be dropped. An attribute keeps them for the callers of a public function:
//
//   func.func @main(%x: tensor<4xi8> {tospirv.unsigned}) -> tensor<4xf32> {
//     %r = arith.uitofp %x : tensor<4xi8> to tensor<4xf32>
//
//===----------------------------------------------------------------------===//

#include "Compiler/Input/Signs.h"

#include "Compiler/IR/Dialect.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/BuiltinDialect.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tospirv;

/// Whether `op` is of a dialect whose ops are known to mean the same on
/// signless types. Any other op, such as a plugin's, may take its meaning from
/// the sign, so it keeps its types and gets casts around it.
static bool canDropSigns(Operation *op) {
  static constexpr auto kDialects = std::to_array<StringLiteral>(
      {"affine", "arith", "bufferization", "builtin", "cf", "func", "gpu",
       "linalg", "memref", "ml_program", "scf", "tensor", "tm_tensor", "tosa",
       "tospirv", "ub", "vector"});
  return llvm::is_contained(kDialects, op->getName().getDialectNamespace());
}

static void markUnsignedParameters(func::FuncOp function) {
  auto mark = UnitAttr::get(function.getContext());
  for (auto [number, type] : llvm::enumerate(function.getArgumentTypes()))
    if (getElementTypeOrSelf(type).isUnsignedInteger())
      function.setArgAttr(number, kUnsignedAttrName, mark);
  for (auto [number, type] : llvm::enumerate(function.getResultTypes()))
    if (getElementTypeOrSelf(type).isUnsignedInteger())
      function.setResultAttr(number, kUnsignedAttrName, mark);
}

/// Drops the sign from the type of `value`, a result or a block argument of
/// `owner`, if `owner` allows it. Adds a cast for each user that needs the
/// other type.
static void retypeValue(Value value, Operation *owner,
                        AttrTypeReplacer &makeSignless) {
  Type original = value.getType(), signless = makeSignless.replace(original);
  if (signless == original)
    return;
  bool isChanged = canDropSigns(owner);
  if (isChanged)
    value.setType(signless);
  for (OpOperand &use : llvm::make_early_inc_range(value.getUses())) {
    if (canDropSigns(use.getOwner()) == isChanged)
      continue;
    OpBuilder builder(use.getOwner());
    use.set(UnrealizedConversionCastOp::create(
                builder, value.getLoc(), isChanged ? original : signless, value)
                .getResult(0));
  }
}

/// Retypes signatures, the types of globals, and constants.
static Attribute retypeAttribute(Attribute attr,
                                 AttrTypeReplacer &makeSignless) {
  if (isa<TypeAttr>(attr))
    return makeSignless.replace(attr);
  if (auto dense = dyn_cast<DenseIntElementsAttr>(attr))
    return dense.bitcast(makeSignless.replace(dense.getElementType()));
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(attr))
    return DenseResourceElementsAttr::get(
        cast<ShapedType>(makeSignless.replace(resource.getType())),
        resource.getRawHandle());
  return attr;
}

void tospirv::dropSigns(ModuleOp module) {
  for (auto function : module.getOps<func::FuncOp>())
    if (function.isPublic())
      markUnsignedParameters(function);

  AttrTypeReplacer makeSignless;
  makeSignless.addReplacement([](Type type) -> std::pair<Type, WalkResult> {
    if (auto integer = dyn_cast<IntegerType>(type))
      type = IntegerType::get(type.getContext(), integer.getWidth());
    return {type, isa<BuiltinDialect>(type.getDialect()) ? WalkResult::advance()
                                                         : WalkResult::skip()};
  });

  // List the ops first, so that the casts added below are not retyped in turn.
  SmallVector<Operation *> ops;
  module.walk([&](Operation *op) { ops.push_back(op); });
  for (Operation *op : ops) {
    for (Value result : op->getResults())
      retypeValue(result, op, makeSignless);
    for (Region &region : op->getRegions())
      for (Block &block : region)
        for (Value argument : block.getArguments())
          retypeValue(argument, op, makeSignless);
    if (!canDropSigns(op))
      continue;
    for (NamedAttribute named : op->getAttrDictionary())
      if (Attribute attr = retypeAttribute(named.getValue(), makeSignless);
          attr != named.getValue())
        op->setAttr(named.getName(), attr);
  }

  for (Operation *op : ops) {
    if (isa<UnrealizedConversionCastOp, tensor::BitcastOp>(op) &&
        op->getOperandTypes() == op->getResultTypes()) {
      op->replaceAllUsesWith(op->getOperands());
      op->erase();
    }
  }
}
