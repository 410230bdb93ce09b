//===- Integrate.cpp - An op with a kernel of its own ---------------------===//
//
// Each element of a running sum needs all those before it, so the op cannot be
// computed element by element. Here a workgroup takes a row, and each
// invocation a part of that. It sums its part, adds up the sums of the parts
// before its own, and then goes through its part again from there.
//
// The strategy is an integer: the number of invocations in a workgroup.
//
//===----------------------------------------------------------------------===//

#include "Color.h"
#include "ConvertToSPIRV/Compiler/Emit/KernelBuilder.h"
#include "SameSizes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tospirv;
using color::IntegrateOp;

namespace {
struct IntegrateKernel
    : KernelRootOpInterface::ExternalModel<IntegrateKernel, IntegrateOp> {
  Attribute selectStrategy(Operation *op, const TargetDescription &,
                           unsigned rank) const {
    // Every target allows these sizes.
    static constexpr std::array<int64_t, 3> kSizes = {64, 16, 1};
    return Builder(op).getI64IntegerAttr(
        kSizes[std::min<size_t>(rank, kSizes.size() - 1)]);
  }

  LogicalResult
  verifyStrategy(Operation *, Attribute strategy,
                 const TargetDescription &target,
                 function_ref<InFlightDiagnostic()> emitError) const {
    auto size = dyn_cast<IntegerAttr>(strategy);
    uint32_t limit = target.limits.workgroupSize[0];
    if (!size || size.getValue().isNonPositive() || size.getValue().ugt(limit))
      return emitError() << "expected 1 to " << limit << " invocations";
    return success();
  }

  void emitKernel(Operation *op, Attribute strategy,
                  KernelBuilder &kernel) const {
    OpBuilder &builder = kernel.getBuilder();
    IndexBuilder &math = kernel.getIndexBuilder();
    Location loc = kernel.getLoc();
    Value image = cast<IntegrateOp>(op).getImage();
    Indices sizes = kernel.getSizes(image);
    int64_t numParts = cast<IntegerAttr>(strategy).getValue().getSExtValue();

    Workgroup &workgroup = kernel.launch(/*count=*/sizes[0], numParts);
    Index row = workgroup.getId(), part = workgroup.getInvocation();
    Index length = math.ceilDiv(sizes[1], numParts);
    Index start = math.min(math.mul(part, length), sizes[1]);
    Index end = math.min(start + length, sizes[1]);
    Value zero =
        arith::ConstantOp::create(builder, loc, builder.getF32FloatAttr(-0.0F));
    auto add = [&](Values &sum, Value term) {
      sum[0] = arith::AddFOp::create(builder, loc, sum[0], term);
    };

    Values own = {zero};
    emitFor(math, start, end, 1, own, [&](const Index &column, Values &sum) {
      add(sum, kernel.emit(image, {row, column}));
    });
    Value sums = workgroup.allocate(builder.getF32Type(), numParts);
    memref::StoreOp::create(builder, loc, own[0], sums, math.materialize(part));
    gpu::BarrierOp::create(builder, loc);

    Values running = {zero};
    emitFor(math, 0, part, 1, running, [&](const Index &other, Values &sum) {
      add(sum,
          memref::LoadOp::create(builder, loc, sums, math.materialize(other)));
    });
    emitFor(math, start, end, 1, running,
            [&](const Index &column, Values &sum) {
              add(sum, kernel.emit(image, {row, column}));
              kernel.storeResult(op->getOpResult(0), {row, column}, sum[0]);
            });
  }
};
} // namespace

void color::registerIntegrateKernel(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, ColorDialect *) {
    IntegrateOp::attachInterface<SameSizes<IntegrateOp>, IntegrateKernel>(
        *context);
  });
}
