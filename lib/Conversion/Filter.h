//===- Filter.h - Ops that wait for a later run -----------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_CONVERSION_FILTER_H
#define CONVERTTOSPIRV_CONVERSION_FILTER_H

#include "Conversion/Phases.h"

namespace mlir::tospirv {

/// For as long as it lives, holds back the ops of a root that must wait for a
/// dialect which `filter-dialects` leaves out. They are added to
/// `ConversionRoot::held`, and their memrefs are marked: see HeldMemory.h.
class HoldGuard {
public:
  /// Until Expand is done, it is open which ops will use memory. So for that
  /// `phase`, no memory is held.
  HoldGuard(ConversionRoot &root, Phase phase);
  HoldGuard(const HoldGuard &) = delete;
  HoldGuard &operator=(const HoldGuard &) = delete;
  ~HoldGuard();

private:
  ConversionRoot &root;
  DenseSet<Operation *> heldBefore;
  bool holdsMemory = false;
};

/// Returns the symbols inside `anchor` that are named from outside their symbol
/// table, as a kernel is by its launch. A filter must not change their types.
DenseSet<Operation *> findExportedSymbols(Operation *anchor);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_CONVERSION_FILTER_H
