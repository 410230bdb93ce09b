//===- Builders.cpp - Common pieces of IR ---------------------------------===//

#include "Dialect/Builders.h"

#include "Dialect/Shapes.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/Path.h"

using namespace mlir;

Value tospirv::buildZero(OpBuilder &builder, Location loc, Type type) {
  if (auto matrix = dyn_cast<gpu::MMAMatrixType>(type)) {
    Type element = matrix.getElementType();
    return gpu::SubgroupMmaConstantMatrixOp::create(
        builder, loc, type, buildZero(builder, loc, element));
  }
  auto complex = dyn_cast<ComplexType>(type);
  if (!complex)
    return arith::ConstantOp::create(builder, loc, builder.getZeroAttr(type));
  Attribute zero = builder.getZeroAttr(complex.getElementType());
  return complex::ConstantOp::create(builder, loc, type,
                                     builder.getArrayAttr({zero, zero}));
}

Value tospirv::buildInteger(OpBuilder &builder, Location loc, Type type,
                            int64_t value) {
  TypedAttr constant =
      builder.getIntegerAttr(getElementTypeOrSelf(type), value);
  if (auto vector = dyn_cast<VectorType>(type))
    constant = SplatElementsAttr::get(vector, constant);
  return arith::ConstantOp::create(builder, loc, constant);
}

Value tospirv::buildEmpty(OpBuilder &builder, Location loc,
                          RankedTensorType type, ValueRange sizes) {
  return tensor::EmptyOp::create(builder, loc, type,
                                 getDynamicSizes(type, sizes));
}

Value tospirv::buildAlloc(OpBuilder &builder, Location loc, ShapedType type,
                          ValueRange sizes) {
  return memref::AllocOp::create(
      builder, loc, MemRefType::get(type.getShape(), type.getElementType()),
      getDynamicSizes(type, sizes));
}

linalg::GenericOp
tospirv::buildMap(OpBuilder &builder, Location loc, ValueRange inputs,
                  Value init,
                  function_ref<Value(OpBuilder &, ValueRange)> element) {
  auto type = cast<ShapedType>(init.getType());
  SmallVector<Type> resultTypes(isa<TensorType>(type) ? 1 : 0, type);
  SmallVector<AffineMap> maps(inputs.size() + 1,
                              builder.getMultiDimIdentityMap(type.getRank()));
  SmallVector<utils::IteratorType> iterators(type.getRank(),
                                             utils::IteratorType::parallel);
  return linalg::GenericOp::create(
      builder, loc, resultTypes, inputs, init, maps, iterators,
      [&](OpBuilder &body, Location, ValueRange elements) {
        linalg::YieldOp::create(body, loc, element(body, elements));
      });
}

linalg::GenericOp tospirv::buildCopy(OpBuilder &builder, Location loc,
                                     Value source, Value init) {
  return buildMap(builder, loc, source, init,
                  [](OpBuilder &, ValueRange elements) { return elements[0]; });
}

SmallVector<Value> tospirv::buildLoopIndices(OpBuilder &builder, Location loc,
                                             int64_t count) {
  return llvm::map_to_vector(llvm::seq(count), [&](int64_t loop) -> Value {
    return linalg::IndexOp::create(builder, loc, loop);
  });
}

void tospirv::noteWrittenName(Operation *op) {
  op->setLoc(FusedLocWith<FlatSymbolRefAttr>::get(
      op->getContext(), ArrayRef(op->getLoc()),
      FlatSymbolRefAttr::get(op->getName().getIdentifier())));
}

StringRef tospirv::getWrittenName(Operation *op) {
  auto noted = op->getLoc()->findInstanceOf<FusedLocWith<FlatSymbolRefAttr>>();
  return noted ? noted.getMetadata().getValue() : op->getName().getStringRef();
}

std::string tospirv::locateMessage(Location loc, const Twine &message) {
  std::string text;
  // Without its folder, the file's name leaves the bundle reproducible.
  if (auto source = loc->findInstanceOf<FileLineColLoc>())
    llvm::raw_string_ostream(text)
        << llvm::sys::path::filename(source.getFilename()) << ':'
        << source.getLine() << ':' << source.getColumn() << ": ";
  return (text + message).str();
}

std::string tospirv::getOutOfBoundsProblem(size_t dim) {
  return "the index is out of bounds in dimension " + std::to_string(dim);
}

void tospirv::buildCheck(OpBuilder &builder, Location loc, Value condition,
                         const Twine &message) {
  if (!matchPattern(condition, m_One()))
    cf::AssertOp::create(builder, loc, condition, locateMessage(loc, message));
}

void tospirv::buildCheck(OpBuilder &builder, Operation *cause, Value condition,
                         const Twine &problem) {
  buildCheck(builder, cause->getLoc(), condition,
             getWrittenName(cause) + ": " + problem);
}

void tospirv::buildIndexCheck(OpBuilder &builder, Location loc, Value index) {
  IndexArithmetic math(builder, loc);
  Value biased = math.sub(index, math.constant(INT32_MIN));
  buildCheck(builder, loc,
             builder.createOrFold<arith::CmpIOp>(loc, arith::CmpIPredicate::ule,
                                                 biased,
                                                 math.constant(UINT32_MAX)),
             "an index does not fit in 32 bits");
}

void tospirv::eraseDeadOps(Operation *root) {
  root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (op != root && isOpTriviallyDead(op))
      op->erase();
  });
}
