//===- HookPlugin.cpp - Ops and a pass that try the compiler's hooks ------===//
//
// What examples/dialect does not reach. These ops declare their interfaces in
// ODS, and the plugin takes the compiler's symbols from the tool that loads it.
//
//===----------------------------------------------------------------------===//

#include "ConvertToSPIRV/Compiler/Analysis/SizeBuilder.h"
#include "ConvertToSPIRV/Compiler/Emit/KernelBuilder.h"
#include "ConvertToSPIRV/Compiler/IR/Decomposition.h"
#include "ConvertToSPIRV/Compiler/IR/OpInterfaces.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

#include "HookDialect.h.inc"
#define GET_OP_CLASSES
#include "HookOps.h.inc"

#include "HookDialect.cpp.inc"
#define GET_OP_CLASSES
#include "HookOps.cpp.inc"

using namespace mlir;
using namespace mlir::tospirv;
using namespace hook;

void HookDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "HookOps.cpp.inc"
      >();
}

//===----------------------------------------------------------------------===//
// Elements
//===----------------------------------------------------------------------===//

Values ScaleOp::buildResultSizes(OpResult, SizeBuilder &sizes) {
  return Values(sizes.getSizes(getInput()));
}

Value ScaleOp::emitElement(OpResult, ArrayRef<Index> indices,
                           ElementEmitter &emitter) {
  Value element = emitter.emit(getInput(), indices);
  return arith::MulFOp::create(emitter.getBuilder(), getLoc(), element,
                               getFactor());
}

Values WindowOp::buildResultSizes(OpResult, SizeBuilder &) {
  return {getLength()};
}

void WindowOp::buildSizeChecks(SizeBuilder &sizes) {
  sizes.requireNonNegative({getStart(), getLength()}, "the start or length");
  Value room = sizes.sub(sizes.getSizes(getInput())[0], getStart());
  sizes.require(sizes.compare(arith::CmpIPredicate::sle, getLength(), room),
                "the window ends past its input");
}

Value WindowOp::emitElement(OpResult, ArrayRef<Index> indices,
                            ElementEmitter &emitter) {
  Index start = emitter.getIndexBuilder().get(Value(getStart()));
  return emitter.emit(getInput(), start + indices[0]);
}

Values MapOp::buildResultSizes(OpResult, SizeBuilder &sizes) {
  return Values(sizes.getSizes(getInput()));
}

Value MapOp::emitElement(OpResult, ArrayRef<Index> indices,
                         ElementEmitter &emitter) {
  IRMapping mapping;
  mapping.map(getBody().getArgument(0), emitter.emit(getInput(), indices));
  mapping.map(getBody().getArgument(1),
              emitter.getIndexBuilder().materialize(indices[0]));
  return emitter.emitBlock(getBody().front(), mapping)[0];
}

Values UnzipOp::buildResultSizes(OpResult result, SizeBuilder &sizes) {
  Value size = sizes.getSizes(getInput())[0], two = sizes.constant(2);
  return {result == getEven() ? sizes.ceilDiv(size, two)
                              : sizes.div(size, two)};
}

Value UnzipOp::emitElement(OpResult result, ArrayRef<Index> indices,
                           ElementEmitter &emitter) {
  return emitter.emit(getInput(), indices[0] * 2 + result.getResultNumber());
}

Values FaultyElementsOp::buildResultSizes(OpResult, SizeBuilder &sizes) {
  if (getFault() == "no sizes")
    return {};
  return Values(sizes.getSizes(getInput()));
}

Value FaultyElementsOp::emitElement(OpResult, ArrayRef<Index> indices,
                                    ElementEmitter &emitter) {
  if (getFault() == "no element")
    return {};
  if (getFault() == "wrong type")
    return emitter.getIndexBuilder().materialize(indices[0]);
  if (getFault() == "wrong rank")
    return emitter.emit(getInput(), {});
  return emitter.emit(getInput(), indices);
}

//===----------------------------------------------------------------------===//
// Kernel roots
//===----------------------------------------------------------------------===//

Values CenterOp::buildResultSizes(OpResult result, SizeBuilder &sizes) {
  return Values(sizes.getSizes(getInput())
                    .take_front(cast<ShapedType>(result.getType()).getRank()));
}

/// The strategy is the number of invocations that share a row.
Attribute CenterOp::selectStrategy(const TargetDescription &, unsigned rank) {
  return Builder(*this).getI64IntegerAttr(rank == 0 ? 32 : 1);
}

LogicalResult
CenterOp::verifyStrategy(Attribute strategy, const TargetDescription &,
                         function_ref<InFlightDiagnostic()> emitError) {
  auto size = dyn_cast<IntegerAttr>(strategy);
  if (!size || !size.getValue().isPowerOf2())
    return emitError() << "expected a power of two";
  return success();
}

void CenterOp::emitKernel(Attribute strategy, KernelBuilder &kernel) {
  OpBuilder &builder = kernel.getBuilder();
  IndexBuilder &math = kernel.getIndexBuilder();
  Location loc = getLoc();
  Indices sizes = kernel.getSizes(getInput());
  int64_t size = cast<IntegerAttr>(strategy).getInt();
  Workgroup &workgroup = kernel.launch(sizes[0], size, /*usesSubgroups=*/true);
  Index row = workgroup.getId(), first = workgroup.getInvocation();
  auto add = [&](OpBuilder &at, ValueRange lhs, ValueRange rhs) -> Values {
    return {arith::AddFOp::create(at, loc, lhs[0], rhs[0])};
  };

  Values own = {
      arith::ConstantOp::create(builder, loc, builder.getF32FloatAttr(0))};
  emitFor(math, first, sizes[1], size, own,
          [&](const Index &column, Values &sum) {
            sum = add(builder, sum, kernel.emit(getInput(), {row, column}));
          });
  Value total = add(builder, workgroup.reduce(own, add, size), getStart())[0];

  Values none;
  emitFor(
      math, first, sizes[1], size, none, [&](const Index &column, Values &) {
        Value element = kernel.emit(getInput(), {row, column});
        kernel.storeResult(cast<OpResult>(getCentered()), {row, column},
                           arith::SubFOp::create(builder, loc, element, total));
      });
  emitIf(math, math.isBelow(first, 1), {}, [&]() -> Values {
    kernel.storeResult(cast<OpResult>(getTotals()), row, total);
    return {};
  });
}

Values FaultyRootOp::buildResultSizes(OpResult, SizeBuilder &sizes) {
  return Values(sizes.getSizes(getInput()));
}

Attribute FaultyRootOp::selectStrategy(const TargetDescription &, unsigned) {
  return getFault() == "no strategy" ? nullptr : UnitAttr::get(getContext());
}

LogicalResult FaultyRootOp::verifyStrategy(Attribute, const TargetDescription &,
                                           function_ref<InFlightDiagnostic()>) {
  return success();
}

void FaultyRootOp::emitKernel(Attribute, KernelBuilder &kernel) {
  StringRef fault = getFault();
  auto result = cast<OpResult>(getResult());
  Index count = kernel.getSizes(getInput())[0];
  if (fault == "no launch")
    return;
  if (fault == "early store")
    kernel.storeResult(result, Index(0), kernel.emit(getInput(), Index(0)));
  if (fault == "two launches")
    kernel.launch(count, 1);
  int64_t size = llvm::StringSwitch<int64_t>(fault)
                     .Case("huge workgroup", 4096)
                     .Case("empty workgroup", 0)
                     .Default(1);
  Index id = kernel.launch(count, size).getId();
  if (fault == "no store")
    return;
  Value element =
      kernel.emit(fault == "own element" ? getResult() : getInput(), id);
  if (fault == "wrong type")
    element = kernel.getIndexBuilder().materialize(id);
  kernel.storeResult(result, Indices(fault == "wrong rank" ? 2 : 1, id),
                     element);
}

//===----------------------------------------------------------------------===//
// Decompositions
//===----------------------------------------------------------------------===//

static LogicalResult decomposeLast(LastOp op, PatternRewriter &rewriter) {
  Location loc = op.getLoc();
  TypedAttr zero = rewriter.getI32IntegerAttr(0);
  auto takeLater = [&](OpBuilder &builder, ValueRange lhs, ValueRange rhs) {
    Value isZero =
        arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::eq, rhs[0],
                              arith::ConstantOp::create(builder, loc, zero));
    return Values{
        arith::SelectOp::create(builder, loc, isZero, lhs[0], rhs[0])};
  };
  Value init = arith::ConstantOp::create(rewriter, loc,
                                         rewriter.getZeroAttr(op.getType()));
  rewriter.replaceOpWithNewOp<linalg::ReduceOp>(
      op, op.getInput(), init, ArrayRef<int64_t>{0},
      [&](OpBuilder &body, Location, ValueRange arguments) {
        linalg::YieldOp::create(body, loc,
                                buildCombination(body, loc, arguments[1],
                                                 arguments[0], zero, takeLater,
                                                 /*isOrdered=*/true));
      });
  return success();
}

static LogicalResult decomposeEndless(EndlessOp op, PatternRewriter &rewriter) {
  rewriter.replaceOpWithNewOp<EndlessOp>(op, op.getType(), op.getInput());
  return success();
}

namespace {
struct HookDecomposition final : DecompositionInterface {
  using DecompositionInterface::DecompositionInterface;

  void loadDependentDialects(MLIRContext *context) const override {
    context->loadDialect<tosa::TosaDialect>();
  }

  LogicalResult
  lowerProgram(ModuleOp program,
               function_ref<LogicalResult(OpPassManager &)>) const override {
    program.walk([](AbsOp op) {
      IRRewriter(op).replaceOpWithNewOp<tosa::AbsOp>(op, op.getType(),
                                                     op.getInput());
    });
    return success();
  }

  void populateDecompositionPatterns(RewritePatternSet &set) const override {
    set.add(decomposeLast);
    set.add(decomposeEndless);
  }
};

/// Doubles each f32 constant, and says which op it ran on.
struct DoublePass final : PassWrapper<DoublePass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(DoublePass)

  StringRef getArgument() const override { return "test-double"; }

  void runOnOperation() override {
    getOperation()->emitRemark("doubling in ") << getOperation()->getName();
    getOperation()->walk([](arith::ConstantFloatOp op) {
      op.setValueAttr(
          FloatAttr::get(op.getType(), 2 * op.value().convertToDouble()));
    });
  }
};

/// Has each Linalg op read its function's last argument in place of its first.
struct ReadLastPass final
    : PassWrapper<ReadLastPass, InterfacePass<FunctionOpInterface>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ReadLastPass)

  StringRef getArgument() const override { return "test-read-last"; }

  void runOnOperation() override {
    ArrayRef<BlockArgument> arguments = getOperation().getArguments();
    getOperation()->walk([&](DestinationStyleOpInterface op) {
      for (OpOperand *input : op.getDpsInputOperands())
        if (input->get() == arguments.front())
          input->set(arguments.back());
    });
  }
};
} // namespace

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Hook", "1", [](DialectRegistry *registry) {
            registry->insert<HookDialect>();
            attachDecomposition<HookDialect, HookDecomposition>(*registry);
          }};
}

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Hook", "1", [] {
            PassRegistration<DoublePass>();
            PassRegistration<ReadLastPass>();
          }};
}
