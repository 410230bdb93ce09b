//===- IndexedAccess.cpp - Ops that access one element --------------------===//

#include "ConvertToSPIRV/IndexedAccess.h"

#include "ConvertToSPIRV/IndexedAccess.cpp.inc"
