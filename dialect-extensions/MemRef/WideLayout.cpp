//===- WideLayout.cpp - Variables with wide elements ----------------------===//

#include "WideLayout.h"

#include "ConvertToSPIRV/Expr.h"
#include "ConvertToSPIRV/IndexBitwidth.h"
#include "ConvertToSPIRV/IndexedAccess.h"
#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "ConvertToSPIRV/TypeEmulator.h"
#include "ConvertToSPIRV/Vector/VectorToSPIRV.h"
#include "IRUtils/Sizes.h"
#include "IRUtils/ViewLayouts.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Interfaces/AlignmentAttrInterface.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tospirv;
using spirv::StorageClass;

/// The size of the one integer that every target can store and update
/// atomically.
constexpr int64_t kInt32Bytes = 4;
/// The size of the widest element, which has words of 64 bits.
constexpr int64_t kMaxElementBytes = kMaxLanes * 8;

static int64_t countBytes(const Access &access) {
  return *getNaturalSize(access.getType());
}

/// Returns the distance between the rows of the cooperative matrix that `op`
/// loads or stores; nothing for any other op.
static std::optional<int64_t> getLeadDimension(Operation *op) {
  return TypeSwitch<Operation *, std::optional<int64_t>>(op)
      .Case<gpu::SubgroupMmaLoadMatrixOp, gpu::SubgroupMmaStoreMatrixOp>(
          [](auto op) { return op.getLeadDimension().getSExtValue(); })
      .Default(std::nullopt);
}

/// Whether `op` loads or stores a matrix in a workgroup variable of `type`.
static bool isWorkgroupMatrix(Operation *op, MemRefType type) {
  return getLeadDimension(op) &&
         getStorageClass(type) == StorageClass::Workgroup;
}

//===----------------------------------------------------------------------===//
// Choosing
//===----------------------------------------------------------------------===//

WideLayout::WideLayout(MemRefType type, const spirv::TargetEnv &targetEnv)
    : type(type), scalarBytes(*getNaturalSize(type.getElementType())),
      hasScalars(!TypeEmulator::needsIntegerStorage(
          type.getElementType(), getStorageClass(type), targetEnv)) {}

/// Whether `access` starts and ends at the boundaries of words.
bool WideLayout::coversWords(const Access &access) const {
  return alignments.at(access.op) >= wordBytes &&
         countBytes(access) % wordBytes == 0;
}

/// Returns how many whole elements `access` starts with.
int64_t WideLayout::countElements(const Access &access) const {
  return alignments.at(access.op) >= getElementBytes()
             ? countBytes(access) / getElementBytes()
             : 0;
}

/// Returns how many instructions `access` takes; nothing if it cannot be done.
std::optional<int64_t>
WideLayout::countInstructions(const Access &access) const {
  // The pointer of a matrix names an element, and its stride counts elements.
  if (std::optional<int64_t> stride = getLeadDimension(access.op)) {
    bool isAligned =
        alignments.at(access.op) >= getElementBytes() && *stride % lanes == 0;
    if (word != type.getElementType() || !isAligned)
      return std::nullopt;
    // Vulkan wants that pointer aligned to as much as 16 bytes, but a driver
    // need align a workgroup variable only for its elements. So narrower ones
    // count as worse.
    return isWorkgroupMatrix(access.op, type) ? kMaxLanes / lanes : 1;
  }
  // The words that fill no element are accessed one by one.
  if (coversWords(access))
    return countBytes(access) / wordBytes - countElements(access) * (lanes - 1);

  // Each scalar is a part of a word. A load reads the whole word, which must
  // exist. A store takes two atomics, which pays only if it would anyway.
  int64_t scalars = countBytes(access) / scalarBytes;
  if (wordBytes != kInt32Bytes)
    return std::nullopt;
  if (access.kind == Access::Kind::Store)
    return !hasScalars && lanes == 1 ? std::optional(2 * scalars)
                                     : std::nullopt;
  bool endsWithWord = type.hasStaticShape() &&
                      type.getNumElements() * scalarBytes % wordBytes == 0;
  return !hasScalars || endsWithWord ? std::optional(scalars) : std::nullopt;
}

/// Returns a power of two that divides the distance in bytes from the start of
/// a variable in `storage` to the place that `op` accesses, as far as the op
/// states it.
static int64_t getStatedAlignment(Operation *op, StorageClass storage) {
  auto aligned = dyn_cast<AlignmentAttrOpInterface>(op);
  uint64_t stated = aligned ? aligned.getMaybeAlign().valueOrOne().value() : 1;
  // The op speaks of an address. A variable at a device address may itself
  // start at any multiple of 4, unless a word size promises more.
  bool isAnywhere = storage == StorageClass::PhysicalStorageBuffer &&
                    !op->hasAttr(kWordSizeAttrName);
  return static_cast<int64_t>(
      std::min<uint64_t>(stated, isAnywhere ? kInt32Bytes : kMaxElementBytes));
}

/// Whether a flat variable of `type` may get other elements. A driver keeps the
/// memory of one invocation in registers, where width is no gain. A uniform
/// buffer has wide elements anyway. In OpenCL, the program chooses addresses,
/// which need not be aligned for a vector.
static bool mayWiden(MemRefType type, const spirv::TargetEnv &targetEnv) {
  Type scalar = type.getElementType();
  return targetEnv.allows(spirv::Capability::Shader) &&
         scalar.isSignlessIntOrFloat() && scalar.getIntOrFloatBitWidth() > 0 &&
         scalar.getIntOrFloatBitWidth() <= 64 &&
         llvm::is_contained({StorageClass::PhysicalStorageBuffer,
                             StorageClass::StorageBuffer,
                             StorageClass::Workgroup},
                            getStorageClass(type));
}

/// Returns the types that the words of a variable of `type` can have, the best
/// first. `wishedBytes` is the size that its accesses ask for, or 0.
static SmallVector<Type> listWords(MemRefType type, bool hasScalars,
                                   int64_t wishedBytes,
                                   const spirv::TargetEnv &targetEnv) {
  Builder b(type.getContext());
  int64_t scalarBytes = *getNaturalSize(type.getElementType());
  SmallVector<Type> words;
  if (hasScalars)
    words.push_back(type.getElementType());
  if (!hasScalars || scalarBytes < kInt32Bytes)
    words.push_back(b.getI32Type());
  if (wishedBytes > std::max(scalarBytes, kInt32Bytes) &&
      isNativeScalar(b.getI64Type(), targetEnv))
    words.push_back(b.getI64Type());
  if (wishedBytes > scalarBytes)
    std::reverse(words.begin(), words.end());
  return words;
}

std::optional<WideLayout>
WideLayout::choose(MemRefType type, ArrayRef<Operation *> ops,
                   Divisibility &divisibility,
                   const spirv::TargetEnv &targetEnv) {
  if (llvm::none_of(
          ops,
          [](Operation *op) { return isRun(op) || getLeadDimension(op); }) ||
      !mayWiden(type, targetEnv))
    return std::nullopt;
  WideLayout layout(type, targetEnv);
  // Rounded up to whole elements, the size must still have 32 bits.
  if (type.hasStaticShape() &&
      !llvm::isUInt<32>(type.getNumElements() * layout.scalarBytes +
                        kMaxElementBytes))
    return std::nullopt;
  SmallVector<Access> accesses;
  int64_t wishedBytes = 0;
  for (Operation *op : ops) {
    const Access &access = accesses.emplace_back(*Access::get(op));
    // These need an element of the old type, and a component will not do.
    if (access.kind == Access::Kind::Atomic ||
        isa<IndexedAccessOpInterface>(op))
      return std::nullopt;
    layout.alignments[op] = std::max(
        divisibility.getDivisor(access.indices[0].get()) * layout.scalarBytes,
        getStatedAlignment(op, getStorageClass(type)));
    if (auto wish = op->getAttrOfType<IntegerAttr>(kWordSizeAttrName))
      wishedBytes =
          std::max(wishedBytes, wish.getValue().trySExtValue().value_or(0));
  }

  std::optional<WideLayout> best;
  int64_t fewest = std::numeric_limits<int64_t>::max();
  for (Type word : listWords(type, layout.hasScalars, wishedBytes, targetEnv)) {
    layout.word = word;
    layout.wordBytes = *getNaturalSize(word);
    for (layout.lanes = 1; layout.lanes <= kMaxLanes; layout.lanes *= 2) {
      int64_t total = 0;
      bool gains = false;
      bool isPossible = llvm::all_of(accesses, [&](const Access &access) {
        std::optional<int64_t> count = layout.countInstructions(access);
        total += count.value_or(0);
        gains |= isWorkgroupMatrix(access.op, type)
                     ? layout.lanes > 1
                     : count < countBytes(access) / layout.scalarBytes;
        return count.has_value();
      });
      if (isPossible && gains && total < fewest) {
        best = layout;
        fewest = total;
      }
    }
  }
  if (best)
    best->pointerType =
        SPIRVTypeConverter(targetEnv.getAttr()).convertType(best->getType());
  return best;
}

// The last element may reach past the end of a buffer. Only the words that the
// program names are accessed in it.
MemRefType WideLayout::getType() const {
  int64_t length = ShapedType::kDynamic;
  if (type.hasStaticShape())
    length = llvm::divideCeilSigned(type.getNumElements() * scalarBytes,
                                    getElementBytes());
  return MemRefType::get(length,
                         lanes == 1 ? word : VectorType::get(lanes, word),
                         MemRefLayoutAttrInterface(), type.getMemorySpace());
}

//===----------------------------------------------------------------------===//
// Rewriting
//===----------------------------------------------------------------------===//

/// Builds the instructions of one access.
class WideLayout::AccessBuilder {
public:
  AccessBuilder(const WideLayout &layout, const Access &access, Value variable)
      : layout(layout), access(access), variable(variable),
        b(access.op->getLoc(), access.op), start(access.indices[0].get()),
        stride(8 * layout.scalarBytes) {}

  Value load();
  void store();
  Operation *moveMatrix();

private:
  Expr wrap(Value value) { return {b, b.getLoc(), value}; }
  Value add(Value index, int64_t step) {
    return b.getValue(b.add(index, b.getIndexAttr(step)));
  }
  Value rescale(Value index, int64_t bytes);
  Value buildPointer(Value wordIndex, int64_t step);
  Expr loadWord(Value wordIndex, int64_t step = 0);
  void storeWord(Value word, Value wordIndex, int64_t step);
  Expr getShift(Value index);
  Value fromWords(ArrayRef<Expr> words);
  SmallVector<Expr> toWords(const Expr &value);

  const WideLayout &layout;
  const Access &access;
  Value variable;
  LayoutBuilder b;
  /// The index of the first scalar.
  Value start;
  /// How many bits apart the scalars lie.
  unsigned stride;
};

/// Returns which of the units of `bytes` in the variable has the scalar
/// `index`.
Value WideLayout::AccessBuilder::rescale(Value index, int64_t bytes) {
  if (bytes <= layout.scalarBytes)
    return b.getValue(b.mul(index, b.getIndexAttr(layout.scalarBytes / bytes)));
  int64_t scalars = bytes / layout.scalarBytes;
  Value shift = arith::ConstantIndexOp::create(b, llvm::Log2_64(scalars));

  // A constant that is added last becomes a part of the instruction on a GPU,
  // so `(base + 8) / 4` is written `base / 4 + 2`. The base may be negative, so
  // that takes an index below 2^31, which only a buffer of bytes can exceed.
  auto sum = index.getDefiningOp<arith::AddIOp>();
  int64_t step = sum ? getConstantIntValue(sum.getRhs()).value_or(0) : 0;
  bool isSmall =
      layout.scalarBytes > 1 || (layout.type.hasStaticShape() &&
                                 llvm::isInt<32>(layout.type.getNumElements()));
  if (isSmall && step > 0 && llvm::isInt<32>(step) && step % scalars == 0)
    return add(arith::ShRSIOp::create(b, sum.getLhs(), shift), step / scalars);
  return b.createOrFold<arith::ShRUIOp>(index, shift);
}

/// Builds a pointer to the component of an element that is `step` words after
/// `wordIndex`. No `memref` op can name that, and rewriting the whole element
/// would race with other invocations.
Value WideLayout::AccessBuilder::buildPointer(Value wordIndex, int64_t step) {
  Type integer = b.getIntegerType(getIndexBitwidth(access.op));
  auto toInteger = [&](Value index) {
    return wrap(index).to<arith::IndexCastUIOp>(integer);
  };
  std::array<Value, 2> place;
  if (getStorageClass(layout.type) == StorageClass::Workgroup &&
      layout.coversWords(access)) {
    // A kernel has many such accesses at constant distances. If the constants
    // are added last, they share one address, and a driver can merge them.
    int64_t within =
        step % std::min(layout.lanes,
                        layout.alignments.at(access.op) / layout.wordBytes);
    int64_t constant = step - within;
    auto sum = wordIndex.getDefiningOp<arith::AddIOp>();
    if (int64_t added = sum ? getConstantIntValue(sum.getRhs()).value_or(0) : 0;
        added > 0 && llvm::isInt<31>(added)) {
      wordIndex = sum.getLhs();
      constant += added;
    }
    // As in `rescale`, what is left may be negative.
    Value rest = add(wordIndex, constant % layout.lanes);
    Value shift =
        arith::ConstantIndexOp::create(b, llvm::Log2_64(layout.lanes));
    place = {toInteger(add(arith::ShRSIOp::create(b, rest, shift),
                           constant / layout.lanes)),
             (toInteger(rest) & (layout.lanes - 1)) + within};
  } else {
    Expr position = toInteger(add(wordIndex, step));
    place = {position >> llvm::Log2_64(layout.lanes),
             position & (layout.lanes - 1)};
  }
  Value pointer =
      UnrealizedConversionCastOp::create(b, layout.pointerType, variable)
          .getResult(0);
  Value member = spirv::ConstantOp::getZero(b.getI32Type(), b.getLoc(), b);
  return spirv::AccessChainOp::create(b, pointer,
                                      ValueRange{member, place[0], place[1]});
}

Expr WideLayout::AccessBuilder::loadWord(Value wordIndex, int64_t step) {
  if (layout.lanes == 1)
    return wrap(memref::LoadOp::create(b, variable, add(wordIndex, step)));
  return wrap(spirv::LoadOp::create(b, buildPointer(wordIndex, step)));
}

void WideLayout::AccessBuilder::storeWord(Value word, Value wordIndex,
                                          int64_t step) {
  if (layout.lanes == 1)
    memref::StoreOp::create(b, word, variable, add(wordIndex, step));
  else
    spirv::StoreOp::create(b, buildPointer(wordIndex, step), word);
}

/// Returns the lowest bit of the scalar `index` in its word.
Expr WideLayout::AccessBuilder::getShift(Value index) {
  int64_t scalars = layout.wordBytes / layout.scalarBytes;
  return (wrap(index).to<arith::IndexCastUIOp>(layout.word) & (scalars - 1)) *
         stride;
}

// Scalars are packed into halves of 32 bits even if words have 64, since that
// takes fewer of the slower 64-bit shifts.
Value WideLayout::AccessBuilder::fromWords(ArrayRef<Expr> words) {
  if (layout.word == layout.type.getElementType())
    return joinScalars(words, access.getType());
  SmallVector<Expr> halves;
  for (const Expr &word : words)
    halves.append(pack(word, word.getWidth(), 8 * kInt32Bytes));
  return unpack(halves, access.getType(), stride);
}

SmallVector<Expr> WideLayout::AccessBuilder::toWords(const Expr &value) {
  if (layout.word == layout.type.getElementType())
    return splitIntoScalars(value);
  SmallVector<Expr> halves = pack(value, stride, 8 * kInt32Bytes), words;
  size_t each = layout.wordBytes / kInt32Bytes;
  for (size_t first = 0; first < halves.size(); first += each)
    words.push_back(unpack(ArrayRef(halves).slice(first, each), layout.word,
                           8 * layout.wordBytes));
  return words;
}

Value WideLayout::AccessBuilder::load() {
  auto [scalar, count] = getScalarsOf(access.getType());
  SmallVector<Expr> parts;
  if (!layout.coversWords(access)) {
    for (int64_t step : llvm::seq(count)) {
      Value index = add(start, step);
      Expr word = loadWord(rescale(index, layout.wordBytes));
      parts.push_back(unpack(word >> getShift(index), scalar, stride));
    }
    return joinScalars(parts, access.getType());
  }

  for (int64_t step : llvm::seq(layout.countElements(access))) {
    Value element = memref::LoadOp::create(
        b, variable, add(rescale(start, layout.getElementBytes()), step));
    if (element.getType() == access.getType())
      return element;
    parts.append(splitIntoScalars(wrap(element)));
  }
  while (std::ssize(parts) * layout.wordBytes < countBytes(access))
    parts.push_back(
        loadWord(rescale(start, layout.wordBytes), std::ssize(parts)));
  return fromWords(parts);
}

void WideLayout::AccessBuilder::store() {
  Expr value = wrap(access.stored->get());
  if (!layout.coversWords(access)) {
    // As in Emulate.cpp, one atomic writes the zeros and another the ones.
    for (auto [step, scalar] : llvm::enumerate(splitIntoScalars(value))) {
      Value index = add(start, static_cast<int64_t>(step));
      Value wordIndex = rescale(index, layout.wordBytes);
      Expr shift = getShift(index);
      Expr own = shift.like(llvm::maskTrailingOnes<uint32_t>(stride)) << shift;
      Expr ones = pack(scalar, stride, 8 * kInt32Bytes).front() << shift;
      Expr neighbors = own ^ -1;
      memref::AtomicRMWOp::create(b, arith::AtomicRMWKind::andi,
                                  neighbors | ones, variable, wordIndex);
      memref::AtomicRMWOp::create(b, arith::AtomicRMWKind::ori, ones, variable,
                                  wordIndex);
    }
    return;
  }

  Type elementType = layout.getType().getElementType();
  int64_t elements = layout.countElements(access);
  bool isElement = elements == 1 && value.getType() == elementType;
  SmallVector<Expr> words = isElement ? SmallVector<Expr>() : toWords(value);
  for (int64_t step : llvm::seq(elements)) {
    Value element = isElement
                        ? value
                        : joinScalars(ArrayRef(words).slice(step * layout.lanes,
                                                            layout.lanes),
                                      elementType);
    memref::StoreOp::create(
        b, element, variable,
        add(rescale(start, layout.getElementBytes()), step));
  }
  for (int64_t step = elements * layout.lanes; step < std::ssize(words); ++step)
    storeWord(words[step], rescale(start, layout.wordBytes), step);
}

Operation *WideLayout::AccessBuilder::moveMatrix() {
  Operation *copy =
      access.clone(b, variable, rescale(start, layout.getElementBytes()));
  IntegerAttr stride = b.getIndexAttr(*getLeadDimension(copy) / layout.lanes);
  TypeSwitch<Operation *>(copy)
      .Case<gpu::SubgroupMmaLoadMatrixOp, gpu::SubgroupMmaStoreMatrixOp>(
          [&](auto op) { op.setLeadDimensionAttr(stride); });
  return copy;
}

SmallVector<Value> WideLayout::buildAccess(const Access &access,
                                           Value variable) const {
  AccessBuilder builder(*this, access, variable);
  if (access.kind == Access::Kind::Opaque)
    return builder.moveMatrix()->getResults();
  if (access.kind == Access::Kind::Load)
    return {builder.load()};
  builder.store();
  return {};
}
