//===- Procedures.cpp - Parts of a schedule that launches share -----------===//

#include "Compiler/Rewrites/Procedures.h"

#include "Compiler/Analysis/Shapes.h"
#include "ConvertToSPIRV/IndexArithmetic.h"

using namespace mlir;
using namespace mlir::tospirv;

llvm::StringMap<SmallVector<LaunchOp>> tospirv::findLaunches(ModuleOp module) {
  llvm::StringMap<SmallVector<LaunchOp>> launches;
  for (auto function : module.getOps<func::FuncOp>())
    function.walk([&](LaunchOp launch) {
      launches[launch.getKernel()].push_back(launch);
    });
  return launches;
}

/// Returns the positions of `types` in the order in which a procedure takes
/// them: the arrays first.
static SmallVector<unsigned> getArgumentOrder(TypeRange types) {
  SmallVector<unsigned> order;
  for (bool arrays : {true, false})
    for (auto [position, type] : llvm::enumerate(types))
      if (isa<ShapedType>(type) == arrays)
        order.push_back(position);
  return order;
}

Procedure tospirv::buildProcedure(Location loc, const Twine &name,
                                  ArrayRef<Type> types, SymbolTable &symbols) {
  OpBuilder builder(loc.getContext());
  SmallVector<unsigned> order = getArgumentOrder(types);
  auto function = func::FuncOp::create(
      loc, name.str(),
      builder.getFunctionType(
          llvm::map_to_vector(order, [&](unsigned at) { return types[at]; }),
          {}));
  function.setPrivate();
  symbols.insert(function);
  builder.setInsertionPointToEnd(function.addEntryBlock());
  func::ReturnOp::create(builder, loc);
  SmallVector<Value> arguments(types.size());
  for (auto [position, argument] : llvm::zip(order, function.getArguments()))
    arguments[position] = argument;
  return {function, arguments};
}

void tospirv::buildProcedureCall(OpBuilder &builder, Location loc,
                                 func::FuncOp procedure, ValueRange arguments) {
  SmallVector<Value> operands;
  for (auto [position, type] :
       llvm::zip_equal(getArgumentOrder(arguments.getTypes()),
                       procedure.getArgumentTypes())) {
    Value value = arguments[position];
    if (value.getType() != type)
      value = ReshapeOp::create(builder, loc, type, value,
                                IndexArithmetic(builder, loc)
                                    .product(ShapeResolver().getSizes(value)));
    operands.push_back(value);
  }
  func::CallOp::create(builder, loc, procedure, operands);
}
