//===- ScanOps.cpp - Running reductions -----------------------------------===//

#include "Compiler/IR/ScanOps.h"

#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/Types.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tospirv;

#define GET_OP_CLASSES
#include "Compiler/IR/ScanOps.cpp.inc"

void ToSPIRVDialect::registerScanOps() {
  addOperations<
#define GET_OP_LIST
#include "Compiler/IR/ScanOps.cpp.inc"
      >();
}

//===----------------------------------------------------------------------===//
// Scan
//===----------------------------------------------------------------------===//

Scan::Scan(Operation *op) : op(op) {
  auto takeRows = [&](auto scan) {
    inputs = scan.getInputs();
    inits = scan.getInits();
    dimension = scan.getDimension();
    isExclusive = scan.getExclusive();
    isReverse = scan.getReverse();
  };
  auto parts = dyn_cast<ScanPartsOp>(op);
  if (!parts) {
    takeRows(cast<ScanOp>(op));
    return;
  }
  takeRows(parts);
  carries = parts.getCarries();
  givesTotals = parts.getTotals();
  granules = parts.getGranules();
  granule = parts.getGranuleAttr().getInt();
}

bool Scan::mayRegroup() const {
  // Another grouping has other intermediate states, for which a merge that can
  // fault might do so although the program's would not.
  auto whole = dyn_cast<ScanOp>(op);
  return !(whole && whole.getSequential()) &&
         !contains(op, llvm::IsaPred<CheckedOp>);
}

int64_t Scan::getElementBytes() const {
  int64_t bytes = 1;
  for (Value input : inputs)
    bytes = std::max(bytes, getStorageSize(getElementTypeOrSelf(input)));
  return bytes;
}

int64_t Scan::countRowsInLine(int64_t lineBytes) const {
  int64_t most = std::max<int64_t>(lineBytes / getElementBytes(), 1), rows = 1;
  for (int64_t size : getType().getShape().drop_front(dimension + 1))
    rows = ShapedType::isDynamic(size)
               ? most
               : std::min(rows * std::clamp<int64_t>(size, 1, most), most);
  return static_cast<int64_t>(llvm::PowerOf2Ceil(rows));
}

//===----------------------------------------------------------------------===//
// Verifiers
//===----------------------------------------------------------------------===//

static LogicalResult verifyInputs(const Scan &scan) {
  if (scan.inputs.empty())
    return scan.op->emitOpError("needs an input");
  for (Type type : scan.inputs.getTypes()) {
    if (cast<ShapedType>(type).getShape() != scan.getType().getShape())
      return scan.op->emitOpError("needs inputs of the same shape");
    if (!isa<ComplexType, FloatType, IntegerType>(getElementTypeOrSelf(type)))
      return scan.op->emitOpError()
             << "needs elements that are integers, floats or complex numbers, "
                "not "
             << getElementTypeOrSelf(type);
  }
  if (scan.dimension >= scan.getType().getShape().size())
    return scan.op->emitOpError()
           << "has no dimension " << static_cast<int64_t>(scan.dimension)
           << " in " << scan.getType();
  return success();
}

static LogicalResult verifyInits(const Scan &scan) {
  if (scan.inits.empty() && scan.isExclusive)
    return scan.op->emitOpError("is exclusive, and so needs 'from' for the "
                                "first result of each row");
  auto suits = [&](Type init, Type input) {
    RankedTensorType wanted =
        RankedTensorType::Builder(cast<RankedTensorType>(input))
            .dropDim(scan.dimension);
    return getElementTypeOrSelf(init) == wanted.getElementType() &&
           succeeded(verifyCompatibleShape(init, wanted));
  };
  if (!scan.inits.empty() &&
      !llvm::all_of_zip(scan.inits.getTypes(), scan.inputs.getTypes(), suits))
    return scan.op->emitOpError()
           << "needs in 'from' a tensor like each input, without dimension "
           << scan.dimension;
  return success();
}

static LogicalResult verifyScan(const Scan &scan) {
  if (failed(verifyInputs(scan)) || failed(verifyInits(scan)))
    return failure();
  SmallVector<Type> state = llvm::map_to_vector(
      scan.inputs, [](Value input) { return getElementTypeOrSelf(input); });
  Block &merge = scan.getMerge();
  if (!llvm::equal(merge.getArgumentTypes(), llvm::concat<Type>(state, state)))
    return scan.op->emitOpError()
           << "needs a region that takes two states, each of (" << state << ")";
  auto yield = dyn_cast<YieldOp>(merge.back());
  if (!yield || !llvm::equal(yield.getOperandTypes(), state))
    return scan.op->emitOpError()
           << "must end with a tospirv.yield of (" << state << ")";
  for (Operation &op : merge)
    if (!isMemoryEffectFree(&op))
      return op.emitOpError("has effects, which the region of a scan cannot");
  return success();
}

LogicalResult ScanOp::verifyRegions() { return verifyScan(Scan(*this)); }

LogicalResult ScanPartsOp::verifyRegions() {
  if (getNumResults() != getInputs().size() ||
      getCarries().size() != (getTotals() ? 0 : getInputs().size()))
    return emitOpError("needs a result for each input, and a carry unless it "
                       "gives totals");
  return verifyScan(Scan(*this));
}
