//===- AccessTracer.cpp - The arrays behind a tensor ----------------------===//

#include "Compiler/Strategy/AccessTracer.h"

#include "Common/Runs.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/PassBase.h"
#include "Compiler/IR/Types.h"
#include "Compiler/IR/Views.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::tospirv;
using Dim = AccessTracer::Dim;
using Dims = AccessTracer::Dims;

/// Strides are cut off here, beyond any array's size, so that their multiples
/// do not overflow.
static constexpr double kFarApart = 0x1p32;

Dims AccessTracer::getLoops() const {
  Dims loops(numLoops, Dim(numLoops));
  for (auto [loop, dim] : llvm::enumerate(loops))
    dim[loop] = 1;
  return loops;
}

/// A quotient or remainder is not linear. Its dividend stands in for it.
Dim AccessTracer::apply(AffineExpr expr, const Dims &loops) const {
  if (auto loop = dyn_cast<AffineDimExpr>(expr))
    return loops[loop.getPosition()];
  auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
  if (!binary)
    return Dim(numLoops);
  Dim result = apply(binary.getLHS(), loops);
  auto constant = dyn_cast<AffineConstantExpr>(binary.getRHS());
  for (auto [factor, other] : llvm::zip(result, apply(binary.getRHS(), loops)))
    factor = constant && expr.getKind() == AffineExprKind::Mul
                 ? factor * constant.getValue()
                 : factor + other;
  return result;
}

Dims AccessTracer::apply(AffineMap map, const Dims &loops) const {
  return llvm::map_to_vector<4>(
      map.getResults(), [&](AffineExpr expr) { return apply(expr, loops); });
}

/// Returns the largest power of two that is known to divide `value`.
static int64_t getPowerOfTwoIn(int64_t value) {
  return ShapedType::isDynamic(value)
             ? 1
             : static_cast<int64_t>(llvm::MinAlign(value, kMaxAlignment));
}

int64_t tospirv::getDivisorOfSize(Value tensor, unsigned dim) {
  auto type = cast<ShapedType>(tensor.getType());
  if (!type.isDynamicDim(dim))
    return type.getDimSize(dim);
  while (auto generic = tensor.getDefiningOp<linalg::GenericOp>())
    tensor = generic.getTiedOpOperand(cast<OpResult>(tensor))->get();
  if (auto array = tensor.getDefiningOp<AsTensorOp>())
    tensor = array.getSource();
  OpFoldResult size;
  if (auto view = tensor.getDefiningOp<memref::ReinterpretCastOp>())
    size = view.getMixedSizes()[dim];
  else if (auto empty = tensor.getDefiningOp<tensor::EmptyOp>())
    size = empty.getMixedSizes()[dim];
  else if (auto reshape = tensor.getDefiningOp<ReshapeOp>())
    size = reshape.getSizes()[dim];
  auto value = dyn_cast_if_present<Value>(size);
  return value ? Divisibility().getDivisor(value) : 1;
}

static double getTypicalSize(int64_t size) {
  return double(ShapedType::isDynamic(size) ? kTypicalDynamicSize : size);
}

/// Returns the distance between neighbours along each dimension of `tensor`, or
/// 0 where there are none.
static SmallVector<double> getStrides(Value tensor) {
  ArrayRef<int64_t> shape = cast<ShapedType>(tensor.getType()).getShape();
  SmallVector<double> strides(shape.size());
  double elements = 1;
  for (auto [size, stride] : llvm::reverse(llvm::zip_equal(shape, strides))) {
    stride = size == 1 ? 0 : elements;
    elements *= getTypicalSize(size);
  }
  return strides;
}

/// Returns how far one iteration of each loop moves in `tensor`.
Dim AccessTracer::getDistances(Value tensor, const Dims &dims) const {
  Dim distances(numLoops);
  for (auto [stride, dim] : llvm::zip(getStrides(tensor), dims))
    for (auto [distance, factor] : llvm::zip_equal(distances, dim))
      distance += static_cast<int64_t>(
          std::min(stride * double(std::abs(factor)), kFarApart));
  return distances;
}

/// A reshape keeps distances in memory. So each loop is taken to move along the
/// outermost dimension whose stride it reaches:
///
///   from 6x56 to 2x3x7x8:   [i, j]   is about   [0, i, 0, j]
Dims AccessTracer::renumber(Operation *reshape, const Dims &dims) const {
  SmallVector<double> strides = getStrides(reshape->getResult(0));
  Dim distances = getDistances(reshape->getOperand(0), dims);
  Dims inResult(strides.size(), Dim(numLoops));
  for (auto [loop, distance] : llvm::enumerate(distances)) {
    for (auto [stride, dim] : llvm::zip_equal(strides, inResult)) {
      if (0 < stride && stride <= double(distance)) {
        dim[loop] = distance / static_cast<int64_t>(stride);
        break;
      }
    }
  }
  return inResult;
}

void AccessTracer::addStore(Value tensor, const Dims &dims) {
  addArray(tensor, dims, kMaxAlignment);
  accesses.back().isStore = true;
}

/// Records an access to `tensor` itself, as if it were in memory.
void AccessTracer::addArray(Value tensor, const Dims &dims, int64_t alignment) {
  auto type = cast<ShapedType>(tensor.getType());
  ArrayAccess &access = accesses.emplace_back();
  for (auto [size, dim] : llvm::zip(type.getShape(), dims))
    if (size != 1)
      access.dims.push_back(dim);
  if (access.dims.empty())
    access.dims.emplace_back(numLoops);
  access.elementBytes = getStorageSize(type.getElementType());
  access.mayMerge = kernel.isCoarse || mayMergeAccesses(type.getElementType());
  access.strides = getDistances(tensor, dims);
  access.repeats = repeats;
  double elements = 1;
  for (int64_t size : type.getShape())
    elements *= getTypicalSize(size);
  access.arrayBytes = elements * double(access.elementBytes);
  access.alignment = alignment;
  auto longDims =
      llvm::filter_to_vector(llvm::seq(type.getRank()), [&](int64_t dim) {
        return type.getDimSize(dim) != 1;
      });
  if (longDims.size() > 1)
    access.alignment = std::min(
        alignment, getPowerOfTwoIn(getDivisorOfSize(tensor, longDims.back())));
}

/// Returns indices in the source of `reshape` that stand in for `dims`. The two
/// shapes are cut into groups of dimensions with equal products. The position
/// within each group is taken for the index of its last dimension in the
/// source, which is where neighbouring elements differ:
///
///   from 6x7x8 to 42x2x4:   [i, j, k]   is about   [0, i, 4 * j + k]
std::optional<Dims> AccessTracer::regroup(Operation *reshape,
                                          const Dims &dims) const {
  auto getShape = [](Value tensor) {
    return cast<ShapedType>(tensor.getType()).getShape();
  };
  ArrayRef<int64_t> from = getShape(reshape->getOperand(0));
  ArrayRef<int64_t> to = getShape(reshape->getResult(0));
  Dims inSource(from.size(), Dim(numLoops));
  // The product of a group's sizes so far. A dynamic size matches any other.
  auto grow = [](double &product, ArrayRef<int64_t> &shape) {
    product *=
        ShapedType::isDynamic(shape.back()) ? kFarApart : double(shape.back());
    shape = shape.drop_back();
  };
  while (!from.empty()) {
    size_t last = from.size() - 1;
    double taken = 1, given = 1;
    grow(taken, from);
    while (taken != given && std::min(taken, given) < kFarApart) {
      if (taken == 0 || (given < taken ? to : from).empty())
        return std::nullopt;
      if (taken < given) {
        grow(taken, from);
        continue;
      }
      for (auto [sum, factor] : llvm::zip(inSource[last], dims[to.size() - 1]))
        sum += factor * static_cast<int64_t>(given);
      grow(given, to);
    }
  }
  // A dynamic size may have been cut into several dimensions. The outer ones
  // are far apart.
  for (const Dim &dim :
       ArrayRef(dims).take_front(inSource.empty() ? 0 : to.size()))
    for (auto [sum, factor] : llvm::zip(inSource.front(), dim))
      sum += factor * kTypicalDynamicSize;
  return inSource;
}

void AccessTracer::traceReshape(Operation *reshape, const Dims &dims,
                                int64_t alignment) {
  Value source = reshape->getOperand(0), result = reshape->getResult(0);
  ArrayRef<int64_t> from = cast<ShapedType>(source.getType()).getShape();
  ArrayRef<int64_t> to = cast<ShapedType>(result.getType()).getShape();
  // The reshape of an array is an array. That of a transpose, say, is not.
  if ((!kernel.isCoarse || kernel.dequantizations.contains(reshape)) &&
      !getDenseArray(source))
    if (std::optional<Dims> inSource = regroup(reshape, dims))
      return trace(source, *inSource, alignment);
  // Indices stay linear only through a reshape that just adds or drops unit
  // dimensions. The result of any other counts as an array in memory.
  Dims inSource(from.size(), Dim(numLoops));
  size_t next = 0;
  for (auto [size, dim] : llvm::zip(to, dims)) {
    if (size == 1)
      continue;
    while (next < from.size() && from[next] == 1)
      ++next;
    if (next == from.size() || from[next] != size)
      return addArray(result, dims, alignment);
    inSource[next++] = dim;
  }
  trace(source, inSource, alignment);
}

/// Returns the indices in a source that has one element for each group of those
/// of `tensor`, and updates `repeats`. `regroup` leaves a position in several
/// dimensions in the last of those. A loop moves on to the dimension before if
/// it takes whole steps there, or if `map` drops the one that it is in:
///
///   in Nx4x32, with (n, g, i) -> (n, g):   [n, 0, k]   is   [n, k / 32]
Dims AccessTracer::enterGroups(Value tensor, AffineMap map, Dims dims) {
  repeats.resize(numLoops, 1);
  ArrayRef<int64_t> shape = cast<ShapedType>(tensor.getType()).getShape();
  for (size_t dim = shape.size(); dim-- > 1;) {
    int64_t size = shape[dim];
    for (auto [loop, factor] : llvm::enumerate(dims[dim])) {
      if (size < 1 || factor <= 0)
        continue;
      if (factor % size == 0) {
        dims[dim - 1][loop] += std::exchange(factor, 0) / size;
      } else if (!map.isFunctionOfDim(dim) && size % factor == 0 &&
                 kernel.sizes[loop] / repeats[loop] > size / factor) {
        repeats[loop] *= size / factor;
        ++dims[dim - 1][loop];
      }
    }
  }
  // A map may also divide by the size of a group itself.
  for (AffineExpr expr : map.getResults()) {
    if (expr.getKind() != AffineExprKind::FloorDiv)
      continue;
    auto quotient = cast<AffineBinaryOpExpr>(expr);
    if (auto size = dyn_cast<AffineConstantExpr>(quotient.getRHS()))
      for (auto [loop, factor] :
           llvm::enumerate(apply(quotient.getLHS(), dims)))
        if (factor == 1 && 0 < size.getValue() &&
            size.getValue() <= kernel.sizes[loop] / repeats[loop])
          repeats[loop] *= size.getValue();
  }
  return apply(map, dims);
}

void AccessTracer::trace(Value tensor, const Dims &dims, int64_t alignment) {
  if (llvm::is_contained(traced[tensor], dims))
    return;
  traced[tensor].push_back(dims);
  Operation *definition = tensor.getDefiningOp();
  visited.insert(definition);
  if (isTensorReshape(definition))
    return traceReshape(definition, dims, alignment);
  if (isa<AsTensorOp>(definition))
    return addArray(tensor, dims, alignment);
  std::optional<SmallVector<ElementSource, 2>> sources;
  if (hasIndependentElements(definition))
    sources = cast<ElementOpInterface>(definition)
                  .estimateSources(cast<OpResult>(tensor));
  if (!sources)
    return addArray(tensor, dims, /*alignment=*/1);
  for (const ElementSource &source : *sources) {
    llvm::SaveAndRestore outer(repeats);
    trace(source.tensor,
          kernel.dequantizations.contains(definition)
              ? enterGroups(tensor, source.map, dims)
              : apply(source.map, dims),
          std::min(alignment, getPowerOfTwoIn(source.shift)));
  }
}
