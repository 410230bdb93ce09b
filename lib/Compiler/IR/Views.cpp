//===- Views.cpp - Arrays that share storage ------------------------------===//

#include "Compiler/IR/Views.h"

#include "Compiler/IR/Dialect.h"
#include "ConvertToSPIRV/IndexedAccess.h"
#include "IRUtils/Vectors.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tospirv;

bool tospirv::isTensorReshape(Operation *op) {
  return isa_and_present<tensor::CastOp, tensor::CollapseShapeOp,
                         tensor::ExpandShapeOp, ReshapeOp>(op) &&
         isa<TensorType>(op->getResultTypes().front());
}

bool tospirv::isMemRefView(Operation *op) {
  return isa_and_present<memref::AssumeAlignmentOp, memref::CastOp,
                         memref::CollapseShapeOp, memref::ExpandShapeOp,
                         memref::ReinterpretCastOp, memref::SubViewOp,
                         memref::TransposeOp>(op);
}

Value tospirv::getBaseMemRef(Value memref) {
  while (isMemRefView(memref.getDefiningOp()))
    memref = memref.getDefiningOp()->getOperand(0);
  return memref;
}

bool tospirv::keepsStorage(Operation *op) {
  return isa_and_present<AsMemRefOp, AsTensorOp, ReshapeOp>(op) ||
         isMemRefView(op) || isTensorReshape(op);
}

Value tospirv::getStorage(Value array) {
  while (keepsStorage(array.getDefiningOp()))
    array = array.getDefiningOp()->getOperand(0);
  return array;
}

bool tospirv::isWholeView(Value memref) {
  for (Operation *view = memref.getDefiningOp(); isMemRefView(view);
       view = view->getOperand(0).getDefiningOp())
    if (!isa<memref::AssumeAlignmentOp, memref::CastOp, memref::CollapseShapeOp,
             memref::ExpandShapeOp>(view))
      return false;
  return true;
}

bool tospirv::isOwnStorage(Value base) {
  if (Operation *op = base.getDefiningOp())
    return isa<memref::AllocOp, memref::AllocaOp, memref::GetGlobalOp,
               gpu::AllocOp, bufferization::ToBufferOp, AsMemRefOp>(op);
  return isa<func::FuncOp>(base.getParentBlock()->getParentOp());
}

Value tospirv::buildView(OpBuilder &builder, Location loc, MemRefType type,
                         const Layout &layout) {
  // The op must state as attributes what its type has as static.
  auto mix = [&](ArrayRef<int64_t> known, ValueRange values) {
    SmallVector<OpFoldResult> mixed = getAsOpFoldResult(values);
    for (auto [constant, entry] : llvm::zip_equal(known, mixed))
      if (ShapedType::isStatic(constant))
        entry = builder.getIndexAttr(constant);
    return mixed;
  };
  auto [staticStrides, staticOffset] = type.getStridesAndOffset();
  return memref::ReinterpretCastOp::create(
      builder, loc, type, layout.base, mix(staticOffset, layout.offset).front(),
      mix(type.getShape(), layout.sizes), mix(staticStrides, layout.strides));
}

Value tospirv::buildTensorView(OpBuilder &builder, Location loc, Value memref) {
  return AsTensorOp::create(builder, loc, memref);
}

Value tospirv::buildMemRefView(OpBuilder &builder, Location loc, Value tensor) {
  auto type = cast<RankedTensorType>(tensor.getType());
  return AsMemRefOp::create(
      builder, loc, MemRefType::get(type.getShape(), type.getElementType()),
      tensor);
}

void tospirv::buildStore(OpBuilder &builder, Location loc, Value tensor,
                         Value memref) {
  bufferization::MaterializeInDestinationOp::create(
      builder, loc, TypeRange(), tensor, memref, /*restrict=*/false,
      /*writable=*/true);
}

std::optional<ElementAccess> tospirv::getElementAccess(Operation *op) {
  return TypeSwitch<Operation *, std::optional<ElementAccess>>(op)
      .Case<memref::LoadOp, memref::StoreOp, memref::AtomicRMWOp,
            memref::GenericAtomicRMWOp, IndexedAccessOpInterface>(
          [](auto access) {
            return ElementAccess{access.getMemrefMutable(),
                                 access.getIndicesMutable()};
          })
      .Case<vector::LoadOp, vector::StoreOp>(
          [](auto access) -> std::optional<ElementAccess> {
            // The conversion to SPIR-V refuses a vector that is too long.
            VectorType type = access.getVectorType();
            if (type.getRank() != 1 || !canTakeApart(type))
              return std::nullopt;
            return ElementAccess{access.getBaseMutable(),
                                 access.getIndicesMutable()};
          })
      .Default(std::nullopt);
}
