//===- TypeCasts.cpp - Memrefs of vectors as memrefs of scalars -----------===//
//
// To lower a transfer of several dimensions to loops, upstream keeps its vector
// in memory, and views that row by row with `vector.type_cast`. No array of the
// compiler has such elements. But all these views have the same scalars, so the
// memory is made of those, and each element becomes a vector access:
//
//   %m = memref.alloca() : memref<vector<2x8xf32>>
//   %rows = vector.type_cast %m : ... to memref<2xvector<8xf32>>
//   memref.store %row, %rows[%i]
//
// becomes
//
//   %m = memref.alloca() : memref<2x8xf32>
//   vector.store %row, %m[%i, %c0]
//
//===----------------------------------------------------------------------===//

#include "Compiler/Input/TypeCasts.h"

#include "Compiler/IR/PassBase.h"
#include "Compiler/IR/Types.h"
#include "ConvertToSPIRV/IndexArithmetic.h"

using namespace mlir;
using namespace mlir::tospirv;

/// Whether `memref` has vectors of fixed size, which are only loaded and
/// stored.
static bool hasPlainUses(Value memref) {
  auto vector = dyn_cast<VectorType>(getElementTypeOrSelf(memref));
  return vector && vector.getRank() > 0 && !vector.isScalable() &&
         llvm::all_of(memref.getUsers(), [](Operation *user) {
           return isa<vector::TypeCastOp>(user)
                      ? hasPlainUses(user->getResult(0))
                      : isa<memref::LoadOp, memref::StoreOp>(user);
         });
}

/// Moves the accesses to the result of `op` to `scalars`, and erases `op`.
static void replaceWithScalars(Operation *op, Value scalars) {
  int64_t rank = cast<MemRefType>(scalars.getType()).getRank();
  for (Operation *user : llvm::make_early_inc_range(op->getUsers())) {
    IRRewriter rewriter(user);
    auto pad = [&](SmallVector<Value> indices) {
      indices.resize(rank,
                     IndexArithmetic(rewriter, user->getLoc()).constant(0));
      return indices;
    };
    if (auto load = dyn_cast<memref::LoadOp>(user))
      rewriter.replaceOpWithNewOp<vector::LoadOp>(
          load, cast<VectorType>(load.getType()), scalars,
          pad(load.getIndices()));
    else if (auto store = dyn_cast<memref::StoreOp>(user))
      rewriter.replaceOpWithNewOp<vector::StoreOp>(
          store, store.getValue(), scalars, pad(store.getIndices()));
    else
      replaceWithScalars(user, scalars);
  }
  op->erase();
}

void tospirv::removeTypeCasts(Operation *root) {
  // The first op of each chain of casts.
  SmallVector<Operation *> origins;
  root->walk([&](Operation *op) {
    if (auto view = dyn_cast<vector::TypeCastOp>(op)) {
      MemRefType source = view.getMemRefType();
      if (!isa<VectorType>(source.getElementType()) &&
          source.isLastDimUnitStride() && hasPlainUses(view))
        origins.push_back(op);
    } else if (auto memory = dyn_cast<memref::AllocaOp>(op)) {
      if (hasPlainUses(memory) && memory.getType().getLayout().isIdentity() &&
          (!isStorable(memory.getType().getElementType()) ||
           llvm::any_of(op->getUsers(), llvm::IsaPred<vector::TypeCastOp>)))
        origins.push_back(op);
    }
  });
  for (Operation *op : origins) {
    auto memory = dyn_cast<memref::AllocaOp>(op);
    if (!memory) {
      replaceWithScalars(op, op->getOperand(0));
      continue;
    }
    MemRefType type = memory.getType();
    auto vector = cast<VectorType>(type.getElementType());
    SmallVector<int64_t> shape(type.getShape());
    llvm::append_range(shape, vector.getShape());
    OpBuilder builder(op);
    replaceWithScalars(op,
                       memref::AllocaOp::create(
                           builder, op->getLoc(),
                           MemRefType::get(shape, vector.getElementType(),
                                           AffineMap(), type.getMemorySpace()),
                           memory.getDynamicSizes()));
  }
}
