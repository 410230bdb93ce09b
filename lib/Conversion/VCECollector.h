//===- VCECollector.h - What SPIR-V ops ask of a target ---------*- C++ -*-===//
//
// A SPIR-V op or type is available only from some version on, or with some
// capability or extension. MLIR calls a set of these a "VCE triple". Convert
// asks whether the target allows each op that a pattern builds, and
// `finish-spirv` asks for the least triple that a module must declare. One
// class answers both, so that they agree, and so that an error can name what
// the target lacks.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_CONVERSION_VCECOLLECTOR_H
#define CONVERTTOSPIRV_CONVERSION_VCECOLLECTOR_H

#include "mlir/Dialect/SPIRV/IR/SPIRVTypes.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"

#include <string>

namespace mlir::tospirv {

/// Collects the least version, capabilities and extensions that the things
/// added to it need, out of those that a target allows. Each `add` returns
/// false if the target lacks something, which `getMissing` then names.
class VCECollector {
public:
  explicit VCECollector(const spirv::TargetEnv &targetEnv)
      : targetEnv(targetEnv) {}

  bool add(Operation *op);
  bool add(Type type);
  bool add(std::optional<spirv::Version> least);
  /// Each adds the first of `alternatives` that the target allows.
  bool add(ArrayRef<spirv::Capability> alternatives);
  bool add(ArrayRef<spirv::Extension> alternatives);

  /// Returns what the last failed `add` lacked, such as "the capability
  /// Float64". Empty if it was given a type that SPIR-V does not have at all.
  const std::string &getMissing() const { return missing; }

  spirv::Version getVersion() const { return version; }
  spirv::VerCapExtAttr getAttr() const;

private:
  bool addUndeclared(Operation *op);

  const spirv::TargetEnv &targetEnv;
  spirv::Version version = spirv::Version::V_1_0;
  SetVector<spirv::Capability> capabilities;
  SetVector<spirv::Extension> extensions;
  /// The types that have been added, so that each is examined once.
  DenseSet<Type> allowedTypes;
  std::string missing;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_CONVERSION_VCECOLLECTOR_H
