//===- DemoteF64.cpp - Compute f64 in f32 ---------------------------------===//
//
// Emulated f64 is slow, and many programs do not need its accuracy. This gives
// the type f32 to every f64 value that a kernel computes. Arguments and memory
// keep their types, so callers see no change but in accuracy. A cast goes
// wherever a value passes between an op that is demoted and one that is not. A
// square becomes:
//
//   %x = memref.load %in[%i] : memref<8xf64>
//   %single = arith.truncf %x : f64 to f32
//   %square = arith.mulf %single, %single : f32
//   %double = arith.extf %square : f32 to f64
//   memref.store %double, %out[%i] : memref<8xf64>
//
//===----------------------------------------------------------------------===//

#include "Compiler/Emit/Passes.h"

#include "ConvertToSPIRV/Expr.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_DEMOTEF64PASS
#include "Compiler/Emit/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

/// Returns f32 for f64, and likewise for vectors and complex numbers. Returns
/// any other type as it is.
static Type demote(Type type) {
  if (!getScalarsOf(type).first.isF64())
    return type;
  Type f32 = Float32Type::get(type.getContext());
  if (auto vector = dyn_cast<VectorType>(type))
    return vector.clone(f32);
  return isa<ComplexType>(type) ? ComplexType::get(f32) : f32;
}

/// Whether `op` means the same on f32, apart from accuracy. An op that accesses
/// memory or looks at bits does not, and one of an unknown dialect may not.
static bool canDemote(Operation *op) {
  if (isa<arith::BitcastOp, complex::BitcastOp, vector::BitCastOp,
          arith::ScalingExtFOp, arith::ScalingTruncFOp, gpu::GPUFuncOp,
          gpu::ReturnOp, vector::MaskOp>(op) ||
      isa<vector::MaskOp>(op->getParentOp()))
    return false;
  if (isa_and_present<arith::ArithDialect, cf::ControlFlowDialect,
                      complex::ComplexDialect, math::MathDialect,
                      scf::SCFDialect, ub::UBDialect>(op->getDialect()))
    return true;
  auto isStorage = llvm::IsaPred<BaseMemRefType, gpu::MMAMatrixType>;
  return isa_and_present<affine::AffineDialect, gpu::GPUDialect,
                         vector::VectorDialect>(op->getDialect()) &&
         llvm::none_of(op->getOperandTypes(), isStorage) &&
         llvm::none_of(op->getResultTypes(), isStorage);
}

/// Extends or rounds `value` to `type`, in front of `user`.
static Value buildCast(Operation *user, Value value, Type type) {
  if (value.getType() == type)
    return value;
  OpBuilder builder(user);
  Expr whole(builder, user->getLoc(), value);
  Type scalar = getScalarsOf(type).first;
  if (!isa<ComplexType>(type))
    return whole.convert(scalar);
  SmallVector<Expr> parts = splitIntoScalars(whole);
  for (Expr &part : parts)
    part = part.convert(scalar);
  return joinScalars(parts, type);
}

/// Returns the value of an `arith.constant` or a `complex.constant` in f32.
static Attribute demoteConstant(Attribute value) {
  MLIRContext *context = value.getContext();
  Type f32 = Float32Type::get(context);
  if (auto parts = dyn_cast<ArrayAttr>(value))
    return ArrayAttr::get(context, llvm::map_to_vector(parts, demoteConstant));
  if (auto scalar = dyn_cast<FloatAttr>(value))
    return FloatAttr::get(f32, scalar.getValueAsDouble());
  return cast<DenseFPElementsAttr>(value).mapValues(
      f32, [&](const APFloat &element) {
        return FloatAttr::get(f32, element.convertToDouble())
            .getValue()
            .bitcastToAPInt();
      });
}

/// Changes the types of the values that `op` defines.
static void demoteValues(Operation *op) {
  bool isDemoted = canDemote(op);
  // A block other than the first gets its arguments from branches, which are
  // demoted even if `op` is not.
  for (Region &region : op->getRegions())
    for (Block &block : region)
      if (isDemoted || !block.isEntryBlock())
        for (BlockArgument argument : block.getArguments())
          argument.setType(demote(argument.getType()));
  if (!isDemoted)
    return;
  for (Value result : op->getResults()) {
    Type type = demote(result.getType());
    if (type != result.getType() &&
        isa<arith::ConstantOp, complex::ConstantOp>(op)) {
      Attribute value = op->getAttr("value");
      if (!isa<ArrayAttr, FloatAttr, DenseFPElementsAttr>(value))
        continue;
      op->setAttr("value", demoteConstant(value));
    }
    result.setType(type);
  }
}

static void demoteModule(gpu::GPUModuleOp module) {
  // Each use of an f64, with the type that its op is going to need.
  SmallVector<std::pair<OpOperand *, Type>> uses;
  module.walk([&](Operation *op) {
    for (OpOperand &use : op->getOpOperands())
      // A truncation accepts f64 and f32 alike. A cast in front of it would
      // round twice.
      if (Type type = use.get().getType();
          demote(type) != type && !isa<arith::TruncFOp>(op))
        uses.emplace_back(&use, canDemote(op) ? demote(type) : type);
  });
  module.walk(demoteValues);
  for (auto [use, type] : uses)
    use->set(buildCast(use->getOwner(), use->get(), type));

  // The program's own casts between f32 and f64 may now have nothing to do.
  module.walk([](Operation *op) {
    if (isa<arith::ExtFOp, arith::TruncFOp>(op) &&
        op->getOperand(0).getType() == op->getResult(0).getType()) {
      op->replaceAllUsesWith(op->getOperands());
      op->erase();
    }
  });
}

namespace {
struct DemoteF64Pass : tospirv::impl::DemoteF64PassBase<DemoteF64Pass> {
  void runOnOperation() override {
    for (auto module : getOperation().getOps<gpu::GPUModuleOp>())
      demoteModule(module);
  }
};
} // namespace
