//===- ResolveDims.cpp - Sizes without their arrays -----------------------===//

#include "Compiler/Rewrites/ResolveDims.h"

#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Faults.h"
#include "ConvertToSPIRV/IndexArithmetic.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/ShapedOpInterfaces.h"

using namespace mlir;
using namespace mlir::tospirv;

void tospirv::resolveDims(Operation *root) {
  SmallVector<ShapedDimOpInterface> dims;
  root->walk([&](ShapedDimOpInterface dim) { dims.push_back(dim); });
  // The resolver caches sizes, and some of those are results of `dims`. So all
  // replacements are found before any is made.
  ShapeResolver shapes;
  llvm::MapVector<Value, Value> replacements;
  for (ShapedDimOpInterface dim : dims) {
    if (!cast<ShapedType>(dim.getShapedValue().getType()).hasRank())
      continue;
    ArrayRef<Value> sizes = shapes.getSizes(dim.getShapedValue());
    OpBuilder builder(dim);
    IndexArithmetic math(builder, dim.getLoc());
    // The dimension may be chosen at run time. If it is a constant, this chain
    // of selects folds to one size.
    Value wanted = math.get(dim.getDimension()), size = math.constant(0);
    for (auto [position, candidate] : llvm::enumerate(sizes)) {
      Value matches = builder.createOrFold<arith::CmpIOp>(
          dim.getLoc(), arith::CmpIPredicate::eq, wanted,
          math.constant(static_cast<int64_t>(position)));
      size = builder.createOrFold<arith::SelectOp>(dim.getLoc(), matches,
                                                   candidate, size);
    }
    Value exists = builder.createOrFold<arith::CmpIOp>(
        dim.getLoc(), arith::CmpIPredicate::ult, wanted,
        math.constant(std::ssize(sizes)));
    if (!matchPattern(exists, m_One()))
      size = buildChecked(builder, dim, size, exists,
                          "there is no such dimension");
    replacements[dim->getResult(0)] = size;
  }
  // A size may itself be the result of an earlier `dim`. Going backwards, the
  // uses that this gives to the earlier one are then replaced with its own.
  for (auto [dim, size] : llvm::reverse(replacements))
    dim.replaceAllUsesWith(size);
  eraseDeadOps(root);
}
