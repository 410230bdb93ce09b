//===- DoublePatterns.cpp - Patterns of the Double step -------------------===//

#include "Common/DoublePatterns.h"

#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tospirv;

/// On the functions that `outline` builds. It tells them from a symbol of the
/// user's that happens to have the same name.
constexpr StringLiteral kEmulationAttrName = "tospirv.emulation";

bool tospirv::isEmulatedDouble(Type type, const spirv::TargetEnv &targetEnv) {
  Type element = getElementTypeOrSelf(type);
  return element.isF64() && !isNativeScalar(element, targetEnv);
}

SmallVector<Expr, 3> tospirv::getCarriers(OpBuilder &builder, Operation *op,
                                          ArrayRef<ValueRange> operands) {
  return llvm::map_to_vector<3>(operands, [&](ValueRange carriers) {
    return Expr(builder, op->getLoc(), carriers.front());
  });
}

Conversion tospirv::onBits(BitsFormula formula) {
  return [formula = std::move(formula)](Operation *op,
                                        ArrayRef<ValueRange> operands,
                                        ConversionPatternRewriter &rewriter) {
    rewriter.replaceOp(op,
                       Value(formula(op, getCarriers(rewriter, op, operands))));
    return success();
  };
}

/// Returns the symbol table that may be given a function for `op`, or null.
static Operation *findHome(const TypeEmulator &emulator, Operation *op) {
  Operation *home = SymbolTable::getNearestSymbolTable(op);
  Operation *scope = emulator.getFunctionScope();
  // The body of a `memref.generic_atomic_rmw` must be free of side effects, and
  // a call never counts as that.
  if (!home || !scope || !scope->isAncestor(home) ||
      op->getParentOfType<memref::GenericAtomicRMWOp>())
    return nullptr;
  return home;
}

SmallVector<Value>
tospirv::outline(const TypeEmulator &emulator, Operation *op, const Twine &name,
                 ArrayRef<Expr> operands, unsigned count,
                 function_ref<SmallVector<Value>(ArrayRef<Expr>)> build) {
  Operation *home = findHome(emulator, op);
  if (!home)
    return build(operands);

  OpBuilder &builder = operands.front().getBuilder();
  auto arguments = llvm::to_vector_of<Value>(operands);
  std::string symbol = ("tospirv_f64_" + name).str();
  Operation *found = SymbolTable::lookupSymbolIn(home, symbol);
  if (found &&
      !(isa<func::FuncOp>(found) && found->hasAttr(kEmulationAttrName)))
    return build(operands);

  auto function = cast_or_null<func::FuncOp>(found);
  if (!function) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(&home->getRegion(0).front());
    function = func::FuncOp::create(
        builder, op->getLoc(), symbol,
        builder.getFunctionType(
            ValueRange(arguments).getTypes(),
            SmallVector<Type>(count, builder.getI64Type())));
    function.setPrivate();
    function->setAttr(kEmulationAttrName, builder.getUnitAttr());
    Block *body = builder.createBlock(
        &function.getBody(), {}, function.getArgumentTypes(),
        SmallVector<Location>(arguments.size(), op->getLoc()));
    func::ReturnOp::create(builder, op->getLoc(),
                           build(getExprs(builder, op, body->getArguments())));
  }
  return func::CallOp::create(builder, op->getLoc(), function, arguments)
      .getResults();
}

BitsFormula tospirv::outlined(const TypeEmulator &emulator, StringRef name,
                              Expr (*formula)(ArrayRef<Expr>)) {
  return [&emulator, name, formula](Operation *op, ArrayRef<Expr> x) {
    auto build = [&](ArrayRef<Expr> arguments) -> SmallVector<Value> {
      return {formula(arguments)};
    };
    return x[0].wrap(outline(emulator, op, name, x, /*count=*/1, build)[0]);
  };
}
