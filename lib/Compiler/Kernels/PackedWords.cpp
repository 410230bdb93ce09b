//===- PackedWords.cpp - Tensors of narrow elements in words --------------===//

#include "Compiler/Kernels/PackedWords.h"

#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Dialect.h"
#include "ConvertToSPIRV/IndexArithmetic.h"

using namespace mlir;
using namespace mlir::tospirv;

static constexpr unsigned kWordBits = 32;

/// Builds a tensor of `type`, each of whose elements is computed from those of
/// `source` that `maps` name.
static Value
buildFromElements(OpBuilder &builder, Location loc, Value source,
                  SmallVector<AffineMap> maps, RankedTensorType type,
                  function_ref<Value(OpBuilder &, ValueRange)> compute) {
  SmallVector<Value> inputs(maps.size(), source);
  maps.push_back(builder.getMultiDimIdentityMap(type.getRank()));
  return linalg::GenericOp::create(
             builder, loc, type, inputs, buildEmpty(builder, loc, type, {}),
             maps, SmallVector(type.getRank(), utils::IteratorType::parallel),
             [&](OpBuilder &body, Location, ValueRange arguments) {
               linalg::YieldOp::create(body, loc,
                                       compute(body, arguments.drop_back()));
             })
      .getResult(0);
}

Value tospirv::buildPacking(OpBuilder &builder, Location loc, Value tensor,
                            ArrayRef<AffineMap> sources,
                            ArrayRef<int64_t> shape) {
  Type element = getElementTypeOrSelf(tensor);
  unsigned bits = element.getIntOrFloatBitWidth();
  Type word = bits == kWordBits ? element : builder.getIntegerType(kWordBits);
  auto pack = [&](OpBuilder &body, ValueRange elements) {
    if (bits == kWordBits)
      return elements.front();
    Value packed = buildZero(body, loc, word);
    for (int64_t position : llvm::seq(std::ssize(elements))) {
      Value part = arith::ExtUIOp::create(
          body, loc, word,
          body.createOrFold<arith::BitcastOp>(loc, body.getIntegerType(bits),
                                              elements[position]));
      Value shift = buildInteger(body, loc, word, position * bits);
      packed = arith::OrIOp::create(
          body, loc, packed, arith::ShLIOp::create(body, loc, part, shift));
    }
    return packed;
  };
  return buildFromElements(builder, loc, tensor, llvm::to_vector(sources),
                           RankedTensorType::get(shape, word), pack);
}

Value tospirv::buildUnpacking(OpBuilder &builder, Location loc, Value words,
                              AffineMap map, RankedTensorType type) {
  unsigned bits = type.getElementTypeBitWidth();
  auto unpack = [&](OpBuilder &body, ValueRange elements) -> Value {
    Value word = elements.front();
    if (bits == kWordBits)
      return word;
    Value position = arith::IndexCastUIOp::create(
        body, loc, word.getType(),
        linalg::IndexOp::create(body, loc,
                                getUnusedDimsBitVector(map).find_first()));
    Value shift = arith::MulIOp::create(
        body, loc, position, buildInteger(body, loc, word.getType(), bits));
    Value part =
        arith::TruncIOp::create(body, loc, body.getIntegerType(bits),
                                arith::ShRUIOp::create(body, loc, word, shift));
    return body.createOrFold<arith::BitcastOp>(loc, type.getElementType(),
                                               part);
  };
  return buildFromElements(builder, loc, words, {map}, type, unpack);
}

Value tospirv::buildStaticReshape(OpBuilder &builder, Location loc,
                                  Value tensor, ArrayRef<int64_t> shape) {
  IndexArithmetic math(builder, loc);
  auto sizes = llvm::map_to_vector(
      shape, [&](int64_t size) -> Value { return math.constant(size); });
  return ReshapeOp::create(builder, loc, getTensorType(sizes, tensor), tensor,
                           sizes);
}
