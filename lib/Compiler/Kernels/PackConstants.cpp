//===- PackConstants.cpp - Half a byte for an element of 4 bits -----------===//
//
// In an array, an element takes at least a byte, so that each can be stored by
// itself. But nothing stores to a constant. So this pass packs one of 4-bit
// elements into words, the first element lowest, and adds the op that takes
// those apart. Fusion then puts that op into each kernel that reads them:
//
//   %q = arith.constant ... : tensor<64x32xi4>
//     =>
//   %words = arith.constant ... : tensor<64x4xi32>
//   %parts = linalg.generic ins(%words) outs(tensor<64x4x8xi4>) {
//     trunci(%word >> 4 * linalg.index 2)
//   }
//   %q = tospirv.reshape %parts : tensor<64x4x8xi4> to tensor<64x32xi4>
//
// The position in a word is a dimension of its own. So where a kernel reads
// eight aligned neighbours, the emitter sees one load, and constant shifts.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Kernels/Passes.h"

#include "Bundle/Manifest.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/Types.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Kernels/PackedWords.h"
#include "mlir/IR/DialectResourceBlobManager.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_PACKCONSTANTSPASS
#include "Compiler/Kernels/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

static constexpr int64_t kNibbleBits = 4, kNibblesPerWord = 8;

/// Whether only ops that can be fused with the unpacking read `tensor`. For any
/// other, such as a `gpu.launch`, each call would have to unpack all of it.
static bool isReadByElements(Value tensor) {
  return llvm::all_of(tensor.getUses(), [](OpOperand &use) {
    Operation *user = getHostUser(use);
    if (isTensorReshape(user))
      return isReadByElements(user->getResult(0));
    return hasIndependentElements(user) || needsOwnKernel(user);
  });
}

/// Returns the type of the words for a tensor of `type`. If its rows are whole
/// words, they stay rows. If not, the words are one list.
static RankedTensorType getWordsType(RankedTensorType type) {
  SmallVector<int64_t> shape(type.getShape());
  if (shape.back() % kNibblesPerWord != 0)
    shape = {type.getNumElements()};
  shape.back() = llvm::divideCeilSigned(shape.back(), kNibblesPerWord);
  return RankedTensorType::get(shape, IntegerType::get(type.getContext(), 32));
}

/// Returns `value` as words of `type`, or null if it has no plain list of
/// elements. MLIR gives each of those a byte.
static TypedAttr pack(ElementsAttr value, RankedTensorType type) {
  ArrayRef<char> elements;
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(value)) {
    // Its bytes are in a file of weights, where they are packed already.
    if (!resource.getRawHandle().getBlob())
      return DenseResourceElementsAttr::get(type, resource.getRawHandle());
    elements = resource.getData();
  } else if (auto dense = dyn_cast<DenseIntOrFPElementsAttr>(value)) {
    elements = dense.getRawData();
  }
  if (std::ssize(elements) != value.getNumElements())
    return {};
  SmallVector<uint32_t> words(type.getNumElements());
  for (auto [number, element] : llvm::enumerate(elements))
    words[number / kNibblesPerWord] |=
        (uint32_t(element) & 0xf) << (number % kNibblesPerWord * kNibbleBits);
  return cast<TypedAttr>(DenseElementsAttr::get(type, ArrayRef(words)));
}

/// Builds the elements of `words`, with one more dimension.
static Value buildParts(OpBuilder &builder, Location loc, Value words,
                        Type element) {
  SmallVector<int64_t> shape(cast<ShapedType>(words.getType()).getShape());
  unsigned last = shape.size();
  shape.push_back(kNibblesPerWord);
  return buildUnpacking(
      builder, loc, words,
      builder.getMultiDimIdentityMap(shape.size()).dropResult(last),
      RankedTensorType::get(shape, element));
}

/// Builds a tensor of `type` from the first elements of `parts`.
static Value buildReshaped(OpBuilder &builder, Location loc, Value parts,
                           RankedTensorType type) {
  int64_t padded = cast<ShapedType>(parts.getType()).getNumElements();
  if (padded != type.getNumElements()) {
    auto only = [&](int64_t value) -> SmallVector<OpFoldResult> {
      return {builder.getIndexAttr(value)};
    };
    parts = tensor::ExtractSliceOp::create(
        builder, loc, buildStaticReshape(builder, loc, parts, padded), only(0),
        only(type.getNumElements()), only(1));
  }
  return buildStaticReshape(builder, loc, parts, type.getShape());
}

static void packConstant(arith::ConstantOp op) {
  auto type = dyn_cast<RankedTensorType>(op.getType());
  // An array is padded, so a very small one cannot shrink. And whole words of a
  // very large one may have more elements than a tensor can.
  if (!type || !isNibble(type.getElementType()) ||
      type.getNumElements() <= int64_t(bundle::kArrayPadding) ||
      type.getNumElements() > bundle::kMaxElements - kNibblesPerWord ||
      !isReadByElements(op))
    return;
  TypedAttr packed =
      pack(cast<ElementsAttr>(op.getValue()), getWordsType(type));
  if (!packed)
    return;
  IRRewriter rewriter(op);
  Location loc = op.getLoc();
  Value words = arith::ConstantOp::create(rewriter, loc, packed);
  Value parts = buildParts(rewriter, loc, words, type.getElementType());
  rewriter.replaceOp(op, buildReshaped(rewriter, loc, parts, type));
}

namespace {
struct PackConstantsPass
    : tospirv::impl::PackConstantsPassBase<PackConstantsPass> {
  void runOnOperation() override {
    for (Operation *op : getHostOps(getOperation()))
      if (auto constant = dyn_cast<arith::ConstantOp>(op))
        packConstant(constant);
  }
};
} // namespace
