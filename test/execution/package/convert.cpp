//===- convert.cpp - A user of the installed conversion -------------------===//

#include "ConvertToSPIRV/Arith/ArithToSPIRV.h"
#include "ConvertToSPIRV/ConvertToSPIRVPass.h"
#include "ConvertToSPIRV/Func/FuncToSPIRV.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;

int main() {
  DialectRegistry registry;
  registry.insert<arith::ArithDialect, func::FuncDialect>();
  arith::registerConvertArithToSPIRVInterface(registry);
  registerConvertFuncToSPIRVInterface(registry);
  MLIRContext context(registry);

  OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(R"(
    func.func @twice(%x: i32) -> i32 {
      %y = arith.addi %x, %x : i32
      return %y : i32
    })",
                                                             &context);
  PassManager passes(&context);
  passes.addPass(createConvertToSPIRVPass());
  if (!module || failed(passes.run(*module)))
    return 1;
  module->print(llvm::outs());
}
