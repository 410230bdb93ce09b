//===- CallTree.cpp - What an entry point uses ----------------------------===//

#include "Finish/CallTree.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tospirv;

CallTree::CallTree(spirv::EntryPointOp entry, const SymbolTable &symbols)
    : entry(entry) {
  auto addFunction = [&](StringRef name) {
    if (Operation *function = symbols.lookup(name))
      functions.insert(function);
  };
  addFunction(entry.getFn());
  // The list grows as the walk meets calls.
  for (size_t next = 0; next != functions.size();)
    functions[next++]->walk([&](Operation *op) {
      if (auto call = dyn_cast<spirv::FunctionCallOp>(op))
        addFunction(call.getCallee());
      else if (auto address = dyn_cast<spirv::AddressOfOp>(op))
        variables.insert(
            symbols.lookup<spirv::GlobalVariableOp>(address.getVariable()));
      for (Value result : op->getResults())
        if (Type type = getElementTypeOrSelf(result);
            isa<Float16Type, Float32Type, Float64Type>(type))
          floatWidths.insert(
              static_cast<int32_t>(type.getIntOrFloatBitWidth()));
    });
}

SmallVector<CallTree, 1> tospirv::getCallTrees(spirv::ModuleOp module) {
  SymbolTable symbols(module);
  SmallVector<CallTree, 1> trees;
  for (auto entry : module.getOps<spirv::EntryPointOp>())
    trees.emplace_back(entry, symbols);
  return trees;
}
