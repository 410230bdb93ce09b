//===- Dequantization.cpp - Wide tensors from narrow data -----------------===//
//
// Going forwards, each cheap op gets a *recipe*: what it takes to compute one
// of its elements from the nearest tensors that have none. An op ends a
// dequantization if its recipe reads quantized data, and fewer bytes than the
// element has. Going backwards, the ops in its recipe then join it.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Analysis/Dequantization.h"

#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/Inputs.h"
#include "Compiler/IR/Types.h"
#include "Compiler/IR/Views.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::tospirv;

/// The most scalar ops in a recipe. GPTQ, which unpacks both its weights and
/// its zero points, has about 20.
static constexpr int64_t kMaxOps = 32;
/// Quantized data has from 2 to 8 bits for each element.
static constexpr double kFewestBytes = 0.25, kMostBytes = 1;
/// A dynamic size counts as this. It only has to be large.
static constexpr double kLargeSize = 1024;

namespace {
struct Recipe {
  /// Returns the bytes that an element takes of quantized data, or 0.
  double getQuantizedBytes() const;
  double countBytes() const {
    return llvm::sum_of(llvm::make_second_range(bytes));
  }

  /// The tensors that are loaded, and the bytes of each for one element. That
  /// is a fraction if several elements share a load.
  llvm::SmallMapVector<Value, double, 4> bytes;
  int64_t numOps = 0;
};

using Recipes = llvm::MapVector<Operation *, Recipe>;
} // namespace

double Recipe::getQuantizedBytes() const {
  double most = 0;
  for (auto [tensor, share] : bytes) {
    // Wider integers hold several elements, but wider floats are scales.
    Type type = getElementTypeOrSelf(tensor);
    bool mayBeQuantized =
        type.isIntOrFloat() && !type.isInteger(1) &&
        (type.isInteger() || type.getIntOrFloatBitWidth() <= 8);
    if (mayBeQuantized && kFewestBytes <= share && share <= kMostBytes)
      most = std::max(most, share);
  }
  return most;
}

static double getElementBytes(Value tensor) {
  return double(getStorageSize(getElementTypeOrSelf(tensor)));
}

static double countElements(Value tensor) {
  double count = 1;
  for (int64_t size : cast<ShapedType>(tensor.getType()).getShape())
    count *=
        ShapedType::isDynamic(size) ? kLargeSize : std::max(double(size), 1.0);
  return count;
}

/// Returns the scalar ops for an element of `op`, or nothing if one is costly.
/// A `tensor.extract` may look a value up in a table. If it could be out of
/// bounds, it comes with a `tospirv.checked`, which counts as costly.
static std::optional<int64_t> countCheapOps(Operation *op) {
  if (isTensorReshape(op) || isa<tensor::ConcatOp, tensor::ExtractSliceOp>(op))
    return 0;
  auto generic = dyn_cast<linalg::GenericOp>(op);
  if (!generic || !hasIndependentElements(op) || op->getNumResults() != 1)
    return std::nullopt;
  int64_t count = 0;
  for (Operation &inner : generic.getBody()->without_terminator()) {
    if (!isa_and_present<arith::ArithDialect>(inner.getDialect()) &&
        !isa<linalg::IndexOp, tensor::ExtractOp>(inner))
      return std::nullopt;
    count += isa<arith::ConstantOp>(inner) ? 0 : 1;
  }
  return count;
}

/// Returns the tensors whose elements `op` reads.
static SmallVector<Value> getSources(Operation *op) {
  return llvm::filter_to_vector(getInputs(op), [](Value input) {
    return isa<RankedTensorType>(input.getType()) &&
           !input.getDefiningOp<tensor::EmptyOp>();
  });
}

static std::optional<Recipe> findRecipe(Operation *op, const Recipes &known) {
  std::optional<int64_t> numOps = countCheapOps(op);
  if (!numOps)
    return std::nullopt;
  Recipe recipe{{}, *numOps};
  Value result = op->getResult(0);
  for (Value source : getSources(op)) {
    double share =
        isTensorReshape(op)
            ? 1
            : std::min(1.0, countElements(source) / countElements(result));
    // Two ways to one tensor, as to the halves of a byte, share their loads.
    auto add = [&](Value loaded, double bytes) {
      recipe.bytes[loaded] = std::max(recipe.bytes[loaded], share * bytes);
    };
    const auto *inner = known.find(source.getDefiningOp());
    if (inner == known.end()) {
      add(source, getElementBytes(source));
      continue;
    }
    recipe.numOps += inner->second.numOps;
    for (auto [loaded, bytes] : inner->second.bytes)
      add(loaded, bytes);
  }
  // An op that narrows its data, as a quantization does, is worth storing. One
  // that subtracts zero points from bytes reads only a little more than it
  // makes, and is not.
  if (recipe.numOps > kMaxOps || std::ssize(recipe.bytes) > kMaxOps ||
      recipe.countBytes() >= 2 * getElementBytes(result))
    return std::nullopt;
  return recipe;
}

Dequantizations::Dequantizations(Operation *function) {
  Recipes recipes;
  for (Operation *op : getHostOps(function))
    if (std::optional<Recipe> recipe = findRecipe(op, recipes))
      recipes[op] = std::move(*recipe);

  DenseSet<Operation *> needed;
  for (const auto &[op, recipe] : llvm::reverse(recipes)) {
    double bytes = recipe.getQuantizedBytes();
    bool widens =
        bytes > 0 && recipe.countBytes() < getElementBytes(op->getResult(0));
    if (!widens && !needed.contains(op))
      continue;
    double count = bytes > 0 ? sizeof(uint32_t) / bytes : 1;
    perWord[op] = llvm::bit_floor(static_cast<uint32_t>(count));
    for (Value source : getSources(op))
      needed.insert(source.getDefiningOp());
  }
}
