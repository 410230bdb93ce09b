//===- Printing.h - Ops that print ------------------------------*- C++ -*-===//
//
// `gpu.printf` has a format and scalars of any type, and `vector.print` has one
// value of any shape and a fixed layout. Whatever lowers them first restates
// both as a *printout*, so that it has only four types to deal with:
//
//   vector.print %v : vector<2xi8>
//
// is the format "( %d, %d )\n", with the two elements extended to i32.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_DIALECT_EXTENSIONS_COMMON_PRINTING_H
#define CONVERTTOSPIRV_DIALECT_EXTENSIONS_COMMON_PRINTING_H

#include "Support/Format.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::tospirv {

struct Printout {
  Format format;
  /// For each field, an i32, i64, f32 or f64 with as many bits as the field.
  SmallVector<Value> values;
};

/// Whether `op` is a `gpu.printf` or a `vector.print`.
bool isPrint(Operation *op);

/// Returns why the print `op` has no printout, such as a field that does not
/// suit its operand. Empty if it has one.
std::string explainBadPrint(Operation *op);

/// Builds the printout of the print `op`, which must have one. In a conversion
/// to SPIR-V, pass its `targetEnv`. Without one, an `index` has 64 bits.
Printout buildPrintout(OpBuilder &builder, Operation *op,
                       const spirv::TargetEnv *targetEnv = nullptr);

//===----------------------------------------------------------------------===//
// Vulkan's debug printf
//===----------------------------------------------------------------------===//

/// Whether `targetEnv` is for shaders, and allows NonSemantic.DebugPrintf.
bool hasDebugPrintf(const spirv::TargetEnv &targetEnv);

/// Whether debug printf has all the kinds of fields that `format` has.
bool suitsDebugPrintf(const Format &format);

/// Builds the instructions that print `printout`, whose format must suit them.
/// It may create ops of `arith` and `scf`.
void buildDebugPrintf(OpBuilder &builder, Location loc, Printout printout,
                      const spirv::TargetEnv &targetEnv);

//===----------------------------------------------------------------------===//
// Either kind of target
//===----------------------------------------------------------------------===//

/// Returns why the target cannot print in place of `op`, which is a print or
/// stands for a fixed text. Empty if it can.
std::string explainNoPrint(Operation *op, const spirv::TargetEnv &targetEnv);

/// Prints `printout` with debug printf in a shader, and otherwise with OpenCL's
/// `printf`. It may create ops of `arith` and `scf`.
void buildPrint(OpBuilder &builder, Location loc, Printout printout,
                const spirv::TargetEnv &targetEnv);

/// For the Expand hook: lowers the prints with the op name `name`, as far as
/// the target can print them.
void addPrintExpansion(StringRef name, const spirv::TargetEnv &targetEnv,
                       RewritePatternSet &patterns);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_DIALECT_EXTENSIONS_COMMON_PRINTING_H
