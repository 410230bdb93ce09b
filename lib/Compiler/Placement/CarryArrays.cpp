//===- CarryArrays.cpp - What the host's control flow carries -------------===//
//
// At run time the host holds only integers and whole arrays, but a program's
// loops and branches may carry floats and views too. This pass converts those
// types. A scalar that is no integer of the host travels in a *box*, a 0-d
// tensor. A view travels as its storage, offset, sizes and strides:
//
//   %v = scf.if %c -> memref<?xf32, strided<[?], offset: ?>>
//
// becomes
//
//   %p:4 = scf.if %c -> (memref<?xf32>, index, index, index)
//   %v = memref.reinterpret_cast %p#0
//            to offset: [%p#1], sizes: [%p#2], strides: [%p#3]
//
//===----------------------------------------------------------------------===//

#include "Compiler/Placement/Passes.h"

#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/Types.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Rewrites/Arrays.h"
#include "Compiler/Rewrites/ResolveDims.h"
#include "ConvertToSPIRV/IndexArithmetic.h"
#include "mlir/Dialect/SCF/Transforms/Patterns.h"
#include "mlir/Transforms/DialectConversion.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_CARRYARRAYSPASS
#include "Compiler/Placement/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

static bool isStridedView(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  return memref && !memref.getLayout().isIdentity();
}

/// Whether `op` is control flow or a select, or a terminator of such.
static bool carriesValues(Operation *op) {
  if (isa<scf::ConditionOp, scf::YieldOp>(op))
    op = op->getParentOp();
  return isa<arith::SelectOp, scf::ForOp, scf::IfOp, scf::IndexSwitchOp,
             scf::WhileOp>(op);
}

/// Whether `op` carries a part of an array whose type has no layout to say so,
/// such as the first rows of a matrix.
static bool carriesHiddenView(Operation *op) {
  return carriesValues(op) &&
         llvm::any_of(op->getOperands(), [](Value operand) {
           auto type = dyn_cast<MemRefType>(operand.getType());
           return type && type.getLayout().isIdentity() &&
                  !isWholeView(operand);
         });
}

/// Gives a strided layout to each memref without one that `op` carries, so that
/// it is converted as a view. Casts keep the types outside `op` as they were.
static void giveCarriedLayouts(Operation *op) {
  if (!carriesValues(op))
    return;
  auto getStrided = [](Type type) -> Type {
    auto memref = dyn_cast<MemRefType>(type);
    if (!memref || isStridedView(memref))
      return {};
    return MemRefType(MemRefType::Builder(memref).setLayout(
        StridedLayoutAttr::get(type.getContext(), ShapedType::kDynamic,
                               memref.getStridesAndOffset().first)));
  };
  OpBuilder builder(op);
  for (OpOperand &operand : op->getOpOperands())
    if (Type type = getStrided(operand.get().getType()))
      operand.set(
          memref::CastOp::create(builder, op->getLoc(), type, operand.get()));
  SmallVector<Value> defined = op->getResults();
  for (Region &region : op->getRegions())
    llvm::append_range(defined, region.getArguments());
  for (Value value : defined) {
    if (Type type = getStrided(value.getType())) {
      builder.setInsertionPointAfterValue(value);
      auto dense =
          memref::CastOp::create(builder, op->getLoc(), value.getType(), value);
      value.replaceAllUsesExcept(dense, dense);
      value.setType(type);
    }
  }
}

/// Has `converter` turn a view into its flat storage, offset, sizes and
/// strides. To find those means following the view's definition, which is not
/// safe while the conversion runs. So a placeholder cast is built and added to
/// `casts`, for `takeViewApart` to replace afterwards.
static void addViewConversion(TypeConverter &converter,
                              DenseSet<Operation *> &casts) {
  converter.addConversion([](MemRefType type, SmallVectorImpl<Type> &parts)
                              -> std::optional<LogicalResult> {
    if (!isStridedView(type))
      return std::nullopt;
    parts.push_back(MemRefType::get(ShapedType::kDynamic, type.getElementType(),
                                    AffineMap(), type.getMemorySpace()));
    parts.append(1 + 2 * type.getRank(), IndexType::get(type.getContext()));
    return success();
  });
  converter.addSourceMaterialization(
      [](OpBuilder &builder, MemRefType type, ValueRange parts, Location loc) {
        size_t rank = type.getRank();
        return buildView(
            builder, loc, type,
            {parts.slice(2, rank), parts[0], parts[1], parts.take_back(rank)});
      });
  converter.addTargetMaterialization(
      [&casts](OpBuilder &builder, TypeRange types, ValueRange view,
               Location loc) -> SmallVector<Value> {
        if (!isa<MemRefType>(types.front()))
          return {};
        auto cast =
            UnrealizedConversionCastOp::create(builder, loc, types, view);
        casts.insert(cast);
        return cast.getResults();
      });
}

/// Replaces a placeholder cast with the parts of its view.
static void takeViewApart(Operation *cast) {
  IRRewriter rewriter(cast);
  ShapeResolver shapes;
  const Layout &layout = shapes.getLayout(cast->getOperand(0));
  Value count = IndexArithmetic(rewriter, cast->getLoc())
                    .product(shapes.getSizes(layout.base));
  SmallVector<Value> parts = {ReshapeOp::create(rewriter, cast->getLoc(),
                                                cast->getResultTypes().front(),
                                                layout.base, count),
                              layout.offset};
  llvm::append_range(parts, layout.sizes);
  llvm::append_range(parts, layout.strides);
  rewriter.replaceOp(cast, parts);
}

/// Restates what the host's control flow carries as whole arrays and integers.
/// Other scalars become 0-d tensors.
static LogicalResult convertCarriedValues(func::FuncOp function) {
  // The conversion goes by type, and only a layout tells it that a memref is a
  // view. A view may flow from one op to the next, so if one lacks a layout,
  // all carried memrefs get one.
  if (llvm::any_of(getHostOps(function), carriesHiddenView))
    for (Operation *op : getHostOps(function))
      giveCarriedLayouts(op);
  // Upstream's patterns convert branches, but not selects.
  for (Operation *op : getHostOps(function))
    if (auto select = dyn_cast<arith::SelectOp>(op);
        select && isStridedView(select.getType()))
      replaceWithBranch(select);

  TypeConverter converter;
  converter.addConversion([](Type type) -> Type {
    return isStorable(type) && !isHostInteger(type)
               ? RankedTensorType::get({}, type)
               : type;
  });
  converter.addSourceMaterialization(
      [](OpBuilder &builder, Type, ValueRange box, Location loc) -> Value {
        return tensor::ExtractOp::create(builder, loc, box.front());
      });
  converter.addTargetMaterialization(
      [](OpBuilder &builder, Type, ValueRange scalar, Location loc) {
        return buildBox(builder, loc, scalar.front());
      });
  DenseSet<Operation *> casts;
  addViewConversion(converter, casts);

  RewritePatternSet patterns(function.getContext());
  ConversionTarget target(*function.getContext());
  scf::populateSCFStructuralTypeConversionsAndLegality(converter, patterns,
                                                       target);
  for (Operation *op : getHostOps(function)) {
    if (hasDeviceRegions(op)) {
      target.addLegalOp(op->getName());
      target.markOpRecursivelyLegal(op->getName(), /*callback=*/{});
    }
  }
  ConversionConfig config;
  config.foldingMode = DialectConversionFoldingMode::Never;
  if (failed(applyPartialConversion(function, target, std::move(patterns),
                                    config)))
    return failure();
  // The driver asks for the casts in an order that depends on their addresses.
  // They are replaced in program order, so that the output is reproducible.
  function.walk([&](UnrealizedConversionCastOp cast) {
    if (casts.contains(cast))
      takeViewApart(cast);
  });
  resolveDims(function);
  return success();
}

namespace {
struct CarryArraysPass : tospirv::impl::CarryArraysPassBase<CarryArraysPass> {
  void runOnOperation() override {
    if (failed(convertCarriedValues(getOperation())))
      signalPassFailure();
  }
};
} // namespace
