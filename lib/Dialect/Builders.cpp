//===- Builders.cpp - Common pieces of IR ---------------------------------===//

#include "Dialect/Builders.h"

#include "Dialect/Shapes.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/Path.h"

using namespace mlir;

Value tospirv::buildZero(OpBuilder &builder, Location loc, Type type) {
  auto complex = dyn_cast<ComplexType>(type);
  if (!complex)
    return arith::ConstantOp::create(builder, loc, builder.getZeroAttr(type));
  Attribute zero = builder.getZeroAttr(complex.getElementType());
  return complex::ConstantOp::create(builder, loc, type,
                                     builder.getArrayAttr({zero, zero}));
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

void tospirv::buildCheck(OpBuilder &builder, Location loc, Value condition,
                         const Twine &message) {
  if (matchPattern(condition, m_One()))
    return;
  std::string text;
  // Without its folder, the file's name leaves the bundle reproducible.
  if (auto source = loc->findInstanceOf<FileLineColLoc>())
    llvm::raw_string_ostream(text)
        << llvm::sys::path::filename(source.getFilename()) << ':'
        << source.getLine() << ':' << source.getColumn() << ": ";
  // A message may start with the name of an op. If that op was lowered from
  // TOSA, the location has the name that the user knows.
  std::string problem = message.str();
  if (auto origin = loc->findInstanceOf<NameLoc>();
      origin && origin.getName().strref().starts_with("tosa.")) {
    auto [name, rest] = StringRef(problem).split(": ");
    problem = origin.getName().str() + ": " +
              (rest.empty() || name.contains(' ') ? problem : rest.str());
  }
  cf::AssertOp::create(builder, loc, condition, text + problem);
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
