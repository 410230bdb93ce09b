//===- Constants.h - The constants of a bundle ------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EXPORT_CONSTANTS_H
#define CONVERTTOSPIRV_LIB_COMPILER_EXPORT_CONSTANTS_H

#include "Bundle/Bundle.h"
#include "Compiler/Export/Weights.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Location.h"

#include <deque>

namespace mlir::tospirv {

/// Numbers the constants of all variants of a program. Where an attribute has
/// the device's layout already, as weights do, its bytes are not copied.
class ConstantPool {
public:
  explicit ConstantPool(const Weights &weights) : weights(weights) {}

  /// Returns the number of the array of `type` that holds `value`, or zeros if
  /// that is null. Equal values share an array. But kernels may write to a
  /// global, so one is known by its name, `global`, and not by its value.
  FailureOr<uint32_t> add(Location loc, ShapedType type, ElementsAttr value,
                          StringAttr global = {});

  ArrayRef<bundle::Constant> getConstants() const { return constants; }
  ArrayRef<bundle::File> getFiles() const { return files; }

private:
  FailureOr<ArrayRef<char>> getBytes(Location loc, ShapedType type,
                                     ElementsAttr value);
  FailureOr<Contents> getContents(Location loc, ShapedType type,
                                  ElementsAttr value);
  FailureOr<uint32_t> intern(Location loc, const Contents &contents);
  uint32_t addFile(const Contents &contents);

  const Weights &weights;
  DenseMap<std::pair<Attribute, Type>, uint32_t> numbers;
  /// The constants that may be shared, and their numbers, by their checksums.
  std::multimap<uint32_t, std::pair<Contents, uint32_t>> shared;
  std::vector<bundle::Constant> constants;
  std::vector<bundle::File> files;
  /// Owns the bytes that no attribute has. `files` points into it.
  std::deque<std::vector<char>> converted;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EXPORT_CONSTANTS_H
