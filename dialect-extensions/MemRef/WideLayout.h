//===- WideLayout.h - Variables with wide elements --------------*- C++ -*-===//
//
// A shader cannot cast a pointer, so one instruction can move several scalars
// only if they are one element of their variable. A flat variable that has
// aligned runs (Common/Runs.h) therefore gets wider elements. Its bytes stay
// where they are. If %i is a multiple of 4,
//
//   %v = vector.load %m[%i] : memref<64xf32>, vector<4xf32>
//   %x = memref.load %m[%j] : memref<64xf32>
//
// becomes, in effect,
//
//   %v = memref.load %m[%i / 4] : memref<16xvector<4xf32>>
//   %pointer = spirv.AccessChain %m[0, %j / 4, %j % 4]
//   %x = spirv.Load %pointer : f32
//
// The components of the new elements are called *words*. They are the old
// scalars, or integers that the scalars are packed into: eight f16 are moved as
// one vector<4xi32>.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_MEMREF_WIDELAYOUT_H
#define CONVERTTOSPIRV_MEMREF_WIDELAYOUT_H

#include "Access.h"
#include "Common/Runs.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"

namespace mlir::tospirv {

/// The wide elements of one variable, and how its accesses map to them.
class WideLayout {
public:
  /// Returns the layout in which `accesses` take the fewest instructions. They
  /// are all the uses of a flat variable of `type`. Returns nothing if no
  /// layout saves an instruction.
  static std::optional<WideLayout> choose(MemRefType type,
                                          ArrayRef<Operation *> accesses,
                                          Divisibility &divisibility,
                                          const spirv::TargetEnv &targetEnv);

  /// Returns the new type of the variable.
  MemRefType getType() const;

  /// Builds the equivalent of `access` on `variable`, which has that type.
  /// Returns the results. The caller erases `access`.
  SmallVector<Value> buildAccess(const Access &access, Value variable) const;

private:
  class AccessBuilder;

  WideLayout(MemRefType type, const spirv::TargetEnv &targetEnv);
  int64_t getElementBytes() const { return lanes * wordBytes; }
  bool coversWords(const Access &access) const;
  int64_t countElements(const Access &access) const;
  std::optional<int64_t> countInstructions(const Access &access) const;

  /// The old type of the variable.
  MemRefType type;
  int64_t scalarBytes;
  /// Whether the target can load and store the old scalars.
  bool hasScalars;
  /// For each access, a power of two that divides the byte at which it starts.
  DenseMap<Operation *, int64_t> alignments;

  /// An element is a vector of `lanes` words, or a word if `lanes` is 1.
  Type word;
  int64_t wordBytes = 0, lanes = 0;
  /// The SPIR-V type of the variable.
  Type pointerType;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_MEMREF_WIDELAYOUT_H
