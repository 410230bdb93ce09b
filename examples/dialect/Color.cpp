//===- Color.cpp - The dialect, which knows nothing of SPIR-V -------------===//

#include "Color.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

#include "ColorDialect.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "ColorTypes.cpp.inc"

#define GET_OP_CLASSES
#include "ColorOps.cpp.inc"

void color::ColorDialect::initialize() {
  addTypes<RGBType>();
  addOperations<MixOp, ScreenOp, MakeOp, DistanceOp, WeighOp, ConvertOp,
                MirrorOp, IntegrateOp>();
}

llvm::LogicalResult color::ConvertOp::verify() {
  int64_t channels = getPixels().getType().getDimSize(1);
  if (failed(mlir::verifyCompatibleShape(getMatrix().getType().getShape(),
                                         {channels, channels})))
    return emitOpError("needs a square matrix, with a row for each channel");
  return mlir::success();
}
