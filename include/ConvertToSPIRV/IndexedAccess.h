//===- IndexedAccess.h - Ops that access one element ------------*- C++ -*-===//
//
// A shader's pointers cannot be offset, so the conversion replaces each view of
// memory by arithmetic on the indices of the ops that access it. An op of any
// dialect takes part by implementing the interface that IndexedAccess.td
// describes, in ODS or as an external model.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_INDEXEDACCESS_H
#define CONVERTTOSPIRV_INDEXEDACCESS_H

#include "mlir/IR/OpDefinition.h"

#include "ConvertToSPIRV/IndexedAccess.h.inc"

#endif // CONVERTTOSPIRV_INDEXEDACCESS_H
