//===- StandIns.h - Serialize what upstream's serializer cannot -*- C++ -*-===//

#ifndef CONVERTTOSPIRV_FINISH_STANDINS_H
#define CONVERTTOSPIRV_FINISH_STANDINS_H

#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

namespace mlir::tospirv {

/// For some symbols, the name that the binary gives them in place of their own.
using SymbolNames = llvm::StringMap<StringRef>;

/// Serializes `module`, with the ops of ConvertToSPIRV/Instruction.h. It leaves
/// the module invalid, so pass a copy. Emits an error when it fails.
LogicalResult serializeWithStandIns(spirv::ModuleOp module,
                                    const SymbolNames &names,
                                    SmallVectorImpl<uint32_t> &words);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_FINISH_STANDINS_H
