//===- TMTensorOps.cpp - The tm_tensor dialect ----------------------------===//
//
// The verifiers refuse all that TMTensor.cpp cannot decompose, so that its
// patterns never fail. They compare static sizes, and it checks dynamic ones.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Input/Dialects/TMTensorOps.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tospirv::tm_tensor;

#include "Compiler/Input/TMTensorDialect.cpp.inc"

#define GET_OP_CLASSES
#include "Compiler/Input/TMTensorOps.cpp.inc"

void TMTensorDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "Compiler/Input/TMTensorOps.cpp.inc"
      >();
}

//===----------------------------------------------------------------------===//
// What the ops share
//===----------------------------------------------------------------------===//

static RankedTensorType getType(Value tensor) {
  return cast<RankedTensorType>(tensor.getType());
}

/// Verifies an op whose operands are as `expected` says if `hasOperands`.
template <typename Op>
static LogicalResult verifySignature(Op op, bool hasOperands,
                                     StringRef expected) {
  if (!hasOperands)
    return op.emitOpError("needs ") << expected;
  if (!llvm::equal(op.getResultTypes(), op.getOutputs().getTypes()))
    return op.emitOpError("needs a result of the type of each of its 'outs'");
  // An attribute of a later torch-mlir may change what the op means.
  for (NamedAttribute attr : op->getDiscardableAttrs())
    if (!attr.getName().getValue().contains('.'))
      return op.emitOpError("has an unknown attribute ") << attr.getName();
  return success();
}

template <typename Op>
static LogicalResult verifyDimension(Op op, Value tensor) {
  if (op.getDimension() < getType(tensor).getShape().size())
    return success();
  return op.emitOpError() << "has no dimension "
                          << op.getDimensionAttr().getInt() << " in "
                          << tensor.getType();
}

/// Requires `given`, which is `what`, to be of type `wanted` as far as both
/// state their sizes.
static LogicalResult verifyType(Operation *op, StringRef what, Value given,
                                RankedTensorType wanted) {
  if (getElementTypeOrSelf(given) == wanted.getElementType() &&
      succeeded(verifyCompatibleShape(given.getType(), wanted)))
    return success();
  return op->emitOpError() << "needs " << wanted << " for " << what << ", not "
                           << given.getType();
}

/// Verifies a region that takes two elements of each of `tensors`.
static LogicalResult verifyRegion(Operation *op, ValueRange tensors,
                                  Type yielded) {
  SmallVector<Type> arguments;
  for (Value tensor : tensors) {
    Type element = getElementTypeOrSelf(tensor);
    if (!isa<ComplexType, FloatType, IntegerType>(element))
      return op->emitOpError() << "cannot have elements of type " << element;
    arguments.append(2, element);
  }
  Block &block = op->getRegion(0).front();
  auto yield = block.empty() ? nullptr : dyn_cast<YieldOp>(block.back());
  if (!llvm::equal(block.getArgumentTypes(), arguments) || !yield ||
      !llvm::equal(yield->getOperandTypes(), ArrayRef(yielded)))
    return op->emitOpError() << "needs a region that takes (" << arguments
                             << ") and yields " << yielded;
  return success();
}

//===----------------------------------------------------------------------===//
// The ops
//===----------------------------------------------------------------------===//

LogicalResult ScanOp::verify() {
  if (failed(verifySignature(
          *this, getInputs().size() == 1 && getOutputs().size() == 2,
          "one input, and a result and an accumulator in 'outs'")) ||
      failed(verifyDimension(*this, getInputs()[0])))
    return failure();
  RankedTensorType type = ::getType(getInputs()[0]);
  return failure(
      failed(verifyType(*this, "its result", getOutputs()[0], type)) ||
      failed(verifyType(
          *this, "its accumulator", getOutputs()[1],
          RankedTensorType::Builder(type).dropDim(getDimension()))) ||
      failed(verifyRegion(*this, getInputs(), type.getElementType())));
}

LogicalResult SortOp::verify() {
  if (failed(verifySignature(*this,
                             getInputs().empty() && !getOutputs().empty(),
                             "the tensors to sort in 'outs', and no 'ins'")) ||
      failed(verifyDimension(*this, getOutputs()[0])))
    return failure();
  for (Value tensor : getOutputs())
    if (::getType(tensor).getShape() != ::getType(getOutputs()[0]).getShape())
      return emitOpError("needs tensors of the same shape");
  return verifyRegion(*this, getOutputs(), IntegerType::get(getContext(), 1));
}

LogicalResult TopKOp::verify() {
  if (failed(verifySignature(
          *this,
          llvm::is_contained({1U, 2U}, getInputs().size()) &&
              getOutputs().size() == 2,
          "values and perhaps indices in 'ins', and both in 'outs'")) ||
      failed(verifyDimension(*this, getInputs()[0])))
    return failure();
  Builder types(getContext());
  RankedTensorType all = ::getType(getInputs()[0]);
  auto shape = llvm::to_vector(all.getShape());
  shape[getDimension()] = ShapedType::kDynamic;
  RankedTensorType best = all.clone(shape);
  return failure(
      failed(verifyType(*this, "the best values", getOutputs()[0], best)) ||
      failed(
          verifyType(*this, "the best indices", getOutputs()[1],
                     ::getType(getOutputs()[0]).clone(types.getI32Type()))) ||
      (getInputs().size() == 2 &&
       failed(verifyType(*this, "its indices", getInputs()[1],
                         all.clone(types.getI32Type())))) ||
      failed(verifyRegion(*this, getInputs()[0], types.getI1Type())));
}

/// Verifies that each dimension of the original has an index, or a dimension of
/// the updates that fits in it, or both.
static LogicalResult verifyDimensions(ScatterOp op) {
  ArrayRef<int64_t> sizes = getType(op.getOutputs()[0]).getShape();
  ArrayRef<int64_t> window = getType(op.getInputs()[0]).getShape().drop_front();
  ArrayRef<int64_t> map = op.getDimensionMap();
  for (int64_t dim : map)
    if (dim < 0 || dim >= std::ssize(sizes) || llvm::count(map, dim) > 1)
      return op.emitOpError()
             << "needs distinct dimensions of " << op.getOutputs()[0].getType()
             << " in its 'dimension_map'";
  if (window.size() > sizes.size())
    return op.emitOpError("has updates with too many dimensions");
  size_t first = sizes.size() - window.size();
  for (auto [dim, size] : llvm::enumerate(sizes)) {
    if (dim < first && !llvm::is_contained(map, static_cast<int64_t>(dim)))
      return op.emitOpError()
             << "has neither an index nor updates for dimension " << dim;
    if (dim >= first && ShapedType::isStatic(size) &&
        window[dim - first] > size)
      return op.emitOpError()
             << "has updates that are too large for dimension " << dim;
  }
  return success();
}

LogicalResult ScatterOp::verify() {
  if (failed(verifySignature(
          *this,
          getInputs().size() == 2 && getOutputs().size() == 1 &&
              ::getType(getInputs()[0]).getRank() > 0,
          "a list of updates and their indices in 'ins', and one tensor in "
          "'outs'")))
    return failure();
  RankedTensorType updates = ::getType(getInputs()[0]);
  RankedTensorType indices = ::getType(getInputs()[1]);
  int64_t depth = std::ssize(getDimensionMap());
  Type index = indices.getElementType();
  if (depth == 0 || (!index.isInteger(32) && !index.isInteger(64)))
    return emitOpError("needs at least one index, of i32 or i64");
  Type element = getElementTypeOrSelf(getOutputs()[0]);
  return failure(
      failed(verifyType(*this, "its indices", getInputs()[1],
                        indices.clone({updates.getDimSize(0), depth}))) ||
      failed(verifyType(*this, "its updates", getInputs()[0],
                        updates.clone(element))) ||
      failed(verifyDimensions(*this)) ||
      failed(verifyRegion(*this, getOutputs(), element)));
}

LogicalResult AttentionOp::verify() {
  if (failed(verifySignature(
          *this,
          llvm::is_contained({3U, 4U}, getInputs().size()) &&
              getOutputs().size() == 1,
          "a query, a key, a value and perhaps a mask in 'ins', and one tensor "
          "in 'outs'")))
    return failure();
  int64_t rank = ::getType(getInputs()[0]).getRank();
  for (auto [number, operand] : llvm::enumerate(getOperands())) {
    if (rank < 2 || ::getType(operand).getRank() != rank)
      return emitOpError("needs operands of one rank, which is at least 2");
    Type element = getElementTypeOrSelf(operand);
    bool isMask = number == 3 && getInputs().size() == 4;
    if (!isa<Float32Type, Float16Type, BFloat16Type>(element) &&
        !(isMask && element.isInteger(1)))
      return emitOpError()
             << "needs elements of f32, f16 or bf16, or i1 in its "
                "mask, not "
             << element;
  }
  // The verifier of `tospirv.attention` compares the sizes.
  return success();
}
