//===- LogOps.h - The host's part of printing -------------------*- C++ -*-===//
//
// The two ops of the `tospirv` dialect that only Placement/LowerPrints.cpp
// creates. The stages up to Export pass over them.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_IR_LOGOPS_H
#define CONVERTTOSPIRV_LIB_COMPILER_IR_LOGOPS_H

#include "Compiler/IR/Dialect.h"

#define GET_OP_CLASSES
#include "Compiler/IR/LogOps.h.inc"

#endif // CONVERTTOSPIRV_LIB_COMPILER_IR_LOGOPS_H
