//===- Requirements.h - What SPIR-V ops ask of a target ---------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_CONVERSION_REQUIREMENTS_H
#define CONVERTTOSPIRV_CONVERSION_REQUIREMENTS_H

#include "mlir/Dialect/SPIRV/IR/SPIRVTypes.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"

#include <string>

namespace mlir::tospirv {

/// Collects the least version, capabilities and extensions that SPIR-V ops and
/// types need, out of those that a target allows. Each `add` returns false if
/// the target lacks something, which `getMissing` then names.
class Requirements {
public:
  explicit Requirements(const spirv::TargetEnv &targetEnv)
      : targetEnv(targetEnv) {}

  bool add(Operation *op);
  bool add(Type type);
  bool add(std::optional<spirv::Version> least);
  /// One of the `alternatives` is enough.
  bool add(ArrayRef<spirv::Capability> alternatives);
  bool add(ArrayRef<spirv::Extension> alternatives);

  /// Such as "the capability Float64".
  const std::string &getMissing() const { return missing; }

  spirv::Version getVersion() const { return version; }
  spirv::VerCapExtAttr getAttr() const;

private:
  bool addUndeclared(Operation *op);

  const spirv::TargetEnv &targetEnv;
  spirv::Version version = spirv::Version::V_1_0;
  SetVector<spirv::Capability> capabilities;
  SetVector<spirv::Extension> extensions;
  DenseSet<Type> allowedTypes;
  std::string missing;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_CONVERSION_REQUIREMENTS_H
