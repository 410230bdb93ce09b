//===- Access.cpp - One view of all ops that access memory ----------------===//

#include "Access.h"

#include "Common/Runs.h"
#include "ConvertToSPIRV/IndexedAccess.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVAttributes.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tospirv;

std::optional<Access> Access::get(Operation *op) {
  if (llvm::none_of(op->getOperandTypes(), llvm::IsaPred<MemRefType>) ||
      (isa<vector::LoadOp, vector::StoreOp>(op) && !isRun(op)))
    return std::nullopt;
  auto make = [](auto op, Kind kind, OpOperand &memref,
                 OpOperand *stored = nullptr) {
    return Access{op, kind, &memref, op.getIndicesMutable(), stored};
  };
  return TypeSwitch<Operation *, std::optional<Access>>(op)
      .Case([&](memref::LoadOp op) {
        return make(op, Kind::Load, op.getMemrefMutable());
      })
      .Case([&](memref::StoreOp op) {
        return make(op, Kind::Store, op.getMemrefMutable(),
                    &op.getValueMutable());
      })
      .Case<memref::AtomicRMWOp, memref::GenericAtomicRMWOp>([&](auto op) {
        return make(op, Kind::Atomic, op.getMemrefMutable());
      })
      .Case([&](vector::LoadOp op) {
        return make(op, Kind::Load, op.getBaseMutable());
      })
      .Case([&](vector::StoreOp op) {
        return make(op, Kind::Store, op.getBaseMutable(),
                    &op.getValueToStoreMutable());
      })
      // A matrix states the distance between its rows itself, so all that it
      // takes from its memref is the place of its first element.
      .Case([&](gpu::SubgroupMmaLoadMatrixOp op) {
        return make(op, Kind::Opaque, op.getSrcMemrefMutable());
      })
      .Case([&](gpu::SubgroupMmaStoreMatrixOp op) {
        return make(op, Kind::Opaque, op.getDstMemrefMutable());
      })
      .Case([&](IndexedAccessOpInterface op) -> std::optional<Access> {
        auto type = dyn_cast<MemRefType>(op.getMemrefMutable().get().getType());
        if (!type || type.getRank() != op.getIndicesMutable().size())
          return std::nullopt;
        OpOperand *stored = op.getPlainlyStoredOperand();
        Kind kind = op.isPlainLoad() ? Kind::Load : Kind::Opaque;
        return make(op, stored ? Kind::Store : kind, op.getMemrefMutable(),
                    stored);
      })
      .Default(std::nullopt);
}

Type Access::getType() const {
  if (!isRun(op))
    return getElementTypeOrSelf(memref->get());
  return stored ? stored->get().getType() : op->getResult(0).getType();
}

Operation *Access::clone(OpBuilder &builder, Value flat, Value index) const {
  Access copy = *get(builder.clone(*op));
  copy.memref->set(flat);
  copy.indices.assign(index);
  return copy.op;
}

Value Access::buildLoad(OpBuilder &builder, Value flat, Value index) const {
  if (!isa<IndexedAccessOpInterface>(op)) {
    auto load = dyn_cast<memref::LoadOp>(op);
    return memref::LoadOp::create(builder, op->getLoc(), flat, index,
                                  load && load.getNontemporal());
  }
  Value result = clone(builder, flat, index)->getResult(0);
  result.setType(getElementTypeOrSelf(flat));
  return result;
}

void Access::buildStore(OpBuilder &builder, Value value, Value flat,
                        Value index) const {
  if (isa<IndexedAccessOpInterface>(op))
    return get(clone(builder, flat, index))->stored->set(value);
  auto store = dyn_cast<memref::StoreOp>(op);
  memref::StoreOp::create(builder, op->getLoc(), value, flat, index,
                          store && store.getNontemporal());
}

spirv::StorageClass tospirv::getStorageClass(MemRefType type) {
  return cast<spirv::StorageClassAttr>(type.getMemorySpace()).getValue();
}
