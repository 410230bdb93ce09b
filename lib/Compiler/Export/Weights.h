//===- Weights.h - Constants whose bytes are in files -----------*- C++ -*-===//
//
// A `dense_resource<NAME>` for which the program has no bytes is *external*. It
// stands for the tensor NAME of a safetensors file:
//
//   %w = arith.constant dense_resource<layer.weight> : tensor<64x32xf32>
//
// No pass needs the values of such a constant. So it stays without bytes to the
// end, when they are copied from that file to the bundle, a piece at a time.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EXPORT_WEIGHTS_H
#define CONVERTTOSPIRV_LIB_COMPILER_EXPORT_WEIGHTS_H

#include "Bundle/Safetensors.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Operation.h"

namespace mlir::tospirv {

/// The files of weights that a program is compiled with.
class Weights {
public:
  /// Opens the files at `paths`, and checks that each external resource of
  /// `program` is in exactly one of them, with its type and shape.
  static FailureOr<Weights> open(ArrayRef<std::string> paths,
                                 Operation *program);

  /// Returns the bytes of the external `resource`, laid out as an array of its
  /// type on the device. Passes may have changed that type since `open`.
  FailureOr<Contents> getContents(Location loc,
                                  DenseResourceElementsAttr resource) const;

private:
  struct File {
    std::string path;
    safetensors::Tensors tensors;
  };

  FailureOr<const File *> findFile(Location loc, StringRef name) const;
  LogicalResult check(Location loc, DenseResourceElementsAttr resource) const;

  std::vector<File> files;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EXPORT_WEIGHTS_H
