//===- Inputs.h - All that an op computes from ------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_IR_INPUTS_H
#define CONVERTTOSPIRV_LIB_COMPILER_IR_INPUTS_H

#include "mlir/IR/Operation.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::tospirv {

/// Returns the operands of `op`, and the values that its regions capture.
inline SetVector<Value> getInputs(Operation *op) {
  SetVector<Value> inputs(op->operand_begin(), op->operand_end());
  getUsedValuesDefinedAbove(op->getRegions(), inputs);
  return inputs;
}

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_IR_INPUTS_H
