//===- AggregateEmulator.h - The members of a dialect's types ---*- C++ -*-===//
//
// A dialect's Convert hook says what each of its types is made of: a struct, an
// array, a vector, or several values. Here such a type is an *aggregate*, and
// the types directly in it are its *members*. The members of
// `!my.dual<f16>` might be one `!spirv.struct<(f16, f16)>`, whose own members
// are two f16.
//
// An aggregate is *native* if the target has all the types in it. A native
// aggregate that is one SPIR-V value stays whole. Any other is *split*: it is
// replaced by its members, and they by theirs, until only *parts* are left,
// which are values that are not split. The later phases then cut and emulate
// those like any other values.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_CONVERSION_AGGREGATEEMULATOR_H
#define CONVERTTOSPIRV_CONVERSION_AGGREGATEEMULATOR_H

#include "ConvertToSPIRV/TypeEmulator.h"
#include "mlir/Dialect/SPIRV/Transforms/SPIRVConversion.h"

namespace mlir::tospirv {

/// Where the numbers in an aggregate lie in memory.
struct AggregateLayout {
  /// The scalars, vectors and complex numbers in the aggregate, in the order of
  /// its members, each with its offset in bytes.
  SmallVector<std::pair<Type, int64_t>> fields;
  int64_t size = 0;
  int64_t alignment = 1;
  /// Why the aggregate cannot be kept in memory; empty if it can.
  StringRef fault;
};

/// Whether `type` is neither builtin nor one of the `spirv` dialect.
bool isDialectType(Type type);

/// The emulator of the Aggregates step. It converts a split aggregate to its
/// parts, and a memref of any aggregate to one of vectors with the same bytes.
class AggregateEmulator final : public TypeEmulator {
public:
  /// `toSPIRV` has the dialects' type conversions, and leaves the types that
  /// the target lacks as they are.
  explicit AggregateEmulator(const SPIRVTypeConverter &toSPIRV);

  /// Returns the emulator that a hook is given, if its step is Aggregates.
  static const AggregateEmulator *getIfStep(const TypeEmulator &emulator) {
    return emulator.getStep() == Step::Aggregates
               ? static_cast<const AggregateEmulator *>(&emulator)
               : nullptr;
  }

  /// Returns the members of `type`, or nothing if it is no aggregate.
  std::optional<SmallVector<Type>> getMembers(Type type) const;
  /// Whether the target has `type`, or else all that it is made of.
  bool isNative(Type type) const { return getFacts(type).isNative; }
  bool isSplit(Type type) const { return getFacts(type).isSplit; }
  /// Whether `type` has more members than are ever taken apart.
  bool isTooLarge(Type type) const;
  size_t getNumParts(Type type) const;

  /// Whether `type` is a memref of aggregates that this step converts. One that
  /// a dialect's Convert hook can convert is left to that.
  bool holdsAggregates(Type type) const;
  AggregateLayout getLayout(Type type) const;
  /// Returns the bytes of a scalar, a vector or a complex number in memory.
  std::optional<int64_t> getSize(Type type) const;

  /// Returns the values of the fields of `type`, given its `parts`.
  SmallVector<Value> getFields(ImplicitLocOpBuilder &b, Type type,
                               ValueRange parts) const;
  /// The inverse of `getFields`. Takes the values that it uses off `fields`.
  SmallVector<Value> getParts(ImplicitLocOpBuilder &b, Type type,
                              ValueRange &fields) const;

  /// A dialect conversion leaves chains of casts that group the same parts in
  /// different ways, which MLIR cannot reconcile:
  ///
  ///   (f16, f16, f16, f16) -> !my.pair -> (!my.dual, !my.dual)
  ///                                        !my.dual -> (f16, f16)
  ///
  /// This replaces the end of each such chain inside `root` by the parts at its
  /// start.
  void removeRegroupings(Operation *root) const;

private:
  struct Facts {
    bool isNative = true;
    bool isSplit = false;
    /// The number of types in it that are no aggregates. It is a double because
    /// nesting can make it overflow any integer.
    double numLeaves = 1;
  };
  Facts getFacts(Type type) const;
  FailureOr<SmallVector<Value>> traceParts(Value value) const;
  Type getStorageType(Type type) const;

  const SPIRVTypeConverter &toSPIRV;
  mutable DenseMap<Type, Facts> facts;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_CONVERSION_AGGREGATEEMULATOR_H
