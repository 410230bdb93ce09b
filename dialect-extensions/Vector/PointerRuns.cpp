//===- PointerRuns.cpp - Runs in an OpenCL kernel -------------------------===//
//
// A shader can move a run of scalars (Common/Runs.h) at once only if its
// variable is declared with vectors. An OpenCL kernel can cast a pointer, so
// there a run stays whole, however it is aligned, and upstream's pattern
// converts it:
//
//   %v = vector.load %m[%i] {alignment = 4} : memref<?xf32>, vector<4xf32>
//
// becomes
//
//   %vector = spirv.Bitcast (the pointer to %m[%i])
//   %v = spirv.Load "CrossWorkgroup" %vector ["Aligned", 4] : vector<4xf32>
//
// That pattern takes only native vectors. And unless the op states an
// alignment, the driver would assume that of the whole vector.
//
//===----------------------------------------------------------------------===//

#include "Vector/PointerRuns.h"

#include "Common/Runs.h"
#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::tospirv;
using spirv::StorageClass;

/// Returns the most lanes that divide `type` and that one access can move, or
/// 0. A vector of three takes the room of four in memory, so it is no choice.
/// Nor is a longer one, since MLIR cannot parse the type of a pointer to it.
static int64_t getLanes(VectorType type, const spirv::TargetEnv &targetEnv) {
  for (int64_t lanes : {4, 2})
    if (type.getNumElements() % lanes == 0 &&
        isNativeVector(VectorType::get(lanes, type.getElementType()),
                       targetEnv))
      return lanes;
  return 0;
}

/// Returns the storage class of `type` if it is flat memory that keeps its
/// elements to the end. The Emulate phase changes those of booleans, and those
/// under 32 bits if they may be updated atomically. A driver keeps the memory
/// of one invocation in registers, which a cast could prevent.
static std::optional<StorageClass> getPlainStorage(MemRefType type,
                                                   bool hasAtomics) {
  auto space = dyn_cast_or_null<spirv::StorageClassAttr>(type.getMemorySpace());
  if (!space || space.getValue() == StorageClass::Function ||
      type.getRank() != 1 || !type.getLayout().isIdentity() ||
      !type.getElementType().isIntOrFloat() ||
      type.getElementTypeBitWidth() < (hasAtomics ? 32 : 8))
    return std::nullopt;
  return space.getValue();
}

/// Replaces `run` by accesses of `lanes` elements each.
template <typename Op>
static void split(Op run, int64_t lanes) {
  ImplicitLocOpBuilder b(run.getLoc(), run);
  VectorType type = run.getVectorType();
  Value whole;
  if constexpr (std::is_same_v<Op, vector::LoadOp>)
    whole = ub::PoisonOp::create(b, type);
  for (int64_t start = 0; start < type.getNumElements(); start += lanes) {
    Value index = b.createOrFold<arith::AddIOp>(
        run.getIndices().front(), arith::ConstantIndexOp::create(b, start));
    llvm::Align alignment =
        llvm::commonAlignment(run.getMaybeAlign().valueOrOne(),
                              start * type.getElementTypeBitWidth() / 8);
    if constexpr (std::is_same_v<Op, vector::LoadOp>) {
      Value piece = vector::LoadOp::create(
          b, VectorType::get(lanes, type.getElementType()), run.getBase(),
          index, run.getNontemporal(), alignment);
      whole = vector::InsertStridedSliceOp::create(b, piece, whole, start,
                                                   /*strides=*/int64_t(1));
    } else {
      Value piece = vector::ExtractStridedSliceOp::create(
          b, run.getValueToStore(), start, lanes, /*strides=*/int64_t(1));
      vector::StoreOp::create(b, piece, run.getBase(), index,
                              run.getNontemporal(), alignment);
    }
  }
  if (whole)
    run->getResult(0).replaceAllUsesWith(whole);
  run.erase();
}

bool tospirv::preparePointerRuns(Operation *root,
                                 const spirv::TargetEnv &targetEnv,
                                 DenseSet<Operation *> &kept) {
  if (targetEnv.allows(spirv::Capability::Shader))
    return false;
  SmallVector<Operation *> runs;
  bool hasAtomics = false;
  root->walk([&](Operation *op) {
    hasAtomics |= isa<memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(op);
    if (isRun(op))
      runs.push_back(op);
  });

  bool hasSplit = false;
  auto prepare = [&](auto run) {
    VectorType type = run.getVectorType();
    int64_t lanes = getLanes(type, targetEnv);
    std::optional<StorageClass> storage =
        getPlainStorage(run.getMemRefType(), hasAtomics);
    if (!storage || lanes == 0)
      return;
    // Only the host's buffers can be as aligned as the program says. Our own
    // variables are declared with no more than the alignment of an element.
    uint64_t stated = storage == StorageClass::CrossWorkgroup
                          ? run.getAlignment().value_or(1)
                          : 1;
    uint64_t elementBytes = type.getElementTypeBitWidth() / 8;
    run.setAlignment(std::clamp(stated, elementBytes, lanes * elementBytes));
    if (lanes == type.getNumElements()) {
      kept.insert(run);
      return;
    }
    split(run, lanes);
    hasSplit = true;
  };
  for (Operation *op : runs) {
    if (auto load = dyn_cast<vector::LoadOp>(op))
      prepare(load);
    else
      prepare(cast<vector::StoreOp>(op));
  }
  return hasSplit;
}
