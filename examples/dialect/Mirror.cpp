//===- Mirror.cpp - An op that fuses as elements --------------------------===//

#include "Color.h"
#include "ConvertToSPIRV/Compiler/Emit/ElementEmitter.h"
#include "SameSizes.h"

using namespace mlir;
using namespace mlir::tospirv;
using color::MirrorOp;

namespace {
struct MirrorElements
    : ElementOpInterface::ExternalModel<MirrorElements, MirrorOp> {
  Value emitElement(Operation *op, OpResult, ArrayRef<Index> indices,
                    ElementEmitter &emitter) const {
    Value image = cast<MirrorOp>(op).getImage();
    Index width = emitter.getSizes(image)[1];
    return emitter.emit(image, {indices[0], width - 1 - indices[1]});
  }

  /// So cheap that even a matmul, which reads each element many times, should
  /// compute it anew.
  ElementCost getElementCost(Operation *) const { return ElementCost::Moves; }
};
} // namespace

void color::registerMirrorElements(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, ColorDialect *) {
    MirrorOp::attachInterface<SameSizes<MirrorOp>, MirrorElements>(*context);
  });
}
