//===- TMTensorOps.h - The tm_tensor dialect --------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_INPUT_DIALECTS_TMTENSOROPS_H
#define CONVERTTOSPIRV_LIB_COMPILER_INPUT_DIALECTS_TMTENSOROPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "Compiler/Input/TMTensorDialect.h.inc"

#define GET_OP_CLASSES
#include "Compiler/Input/TMTensorOps.h.inc"

#endif // CONVERTTOSPIRV_LIB_COMPILER_INPUT_DIALECTS_TMTENSOROPS_H
