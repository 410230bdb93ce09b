//===- HideFloats.cpp - Keep a driver from folding float arithmetic -------===//
//
// A driver's compiler may simplify floats as if they were real numbers. It then
// turns `x * 0` and `x - x` into 0 although x is NaN, `x + 0` into x although x
// is -0, and a narrowing that is widened again into nothing. NoContraction and
// the execution mode SignedZeroInfNanPreserve forbid much of that, but the mode
// is optional, neither applies to conversions, and Mesa 22 folds `x * 0` and
// `x / 0` in spite of both.
//
// Each such rewrite needs to know an operand: its value, the conversion that
// made it, or that it equals the other operand. So we hide those operands,
// behind a word that is always zero but that no compiler can prove to be:
//
//   %r = FMul %x, 0.0    =>    %hidden = Bitcast (BitwiseXor 0x00000000, %zero)
//                              %r = FMul %x, %hidden
//
// A driver also discovers constants, when it unrolls a loop or resolves a
// select. Rather than predict that, we hide each value where it first becomes a
// float, unless it comes from memory. The only floats that the driver still
// knows are then ordinary constants that meet an unknown value at once, as in
// `x * 2`, and no identity is wrong for those. A sum of products hides just the
// zero that it starts from, so its loop has no further instruction.
//
//===----------------------------------------------------------------------===//

#include "Finish/Finish.h"

#include "mlir/Dialect/SPIRV/Transforms/SPIRVConversion.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tospirv;

/// How many ops deep `mayBeEqual` compares two values. It bounds a search that
/// branches at each op. Values that agree this far count as equal, which is
/// safe: at worst, one is hidden needlessly.
constexpr unsigned kComparisonDepth = 4;

/// Whether `type` is a scalar or a vector of f16, f32 or f64.
static bool isFloat(Type type) {
  if (auto vector = dyn_cast<VectorType>(type))
    type = vector.getElementType();
  return isa<Float16Type, Float32Type, Float64Type>(type);
}

static unsigned getWidth(Value value) {
  return getElementTypeOrSelf(value).getIntOrFloatBitWidth();
}

static bool isConstant(Value value) {
  return value.getDefiningOp<spirv::ConstantOp>();
}

/// Returns the scalars of a constant of a float type.
static SmallVector<APFloat, 4> getScalars(spirv::ConstantOp constant) {
  if (auto scalar = dyn_cast<FloatAttr>(constant.getValue()))
    return {scalar.getValue()};
  if (auto dense = dyn_cast<DenseElementsAttr>(constant.getValue()))
    return llvm::to_vector<4>(dense.getValues<APFloat>());
  return llvm::to_vector<4>(
      cast<ArrayAttr>(constant.getValue()).getAsValueRange<FloatAttr>());
}

//===----------------------------------------------------------------------===//
// What a driver may know
//===----------------------------------------------------------------------===//

/// Whether the op that gives `value` only rearranges the elements of its
/// operands.
static bool isMoved(Value value) {
  return isa_and_nonnull<spirv::CompositeConstructOp, spirv::CompositeExtractOp,
                         spirv::CompositeInsertOp,
                         spirv::VectorExtractDynamicOp,
                         spirv::VectorInsertDynamicOp, spirv::VectorShuffleOp>(
      value.getDefiningOp());
}

/// Whether `op` computes with a float, as opposed to passing it on unchanged.
static bool computes(Operation *op) {
  return op->getNumResults() == 1 && !isMoved(op->getResult(0)) &&
         llvm::any_of(op->getOperandTypes(), isFloat) &&
         !isa<spirv::BitcastOp, spirv::FunctionCallOp, spirv::SelectOp,
              spirv::VariableOp>(op);
}

/// Whether `user` computes with a float that is not a constant.
static bool computesWithUnknown(Operation *user) {
  return computes(user) && llvm::any_of(user->getOperands(), [](Value operand) {
           return isFloat(operand.getType()) && !isConstant(operand);
         });
}

/// Whether `load` reads memory that only this invocation has. A driver turns
/// such memory into registers, and may then know the value.
static bool isLocal(spirv::LoadOp load) {
  spirv::StorageClass storage =
      cast<spirv::PointerType>(load.getPtr().getType()).getStorageClass();
  return storage == spirv::StorageClass::Function ||
         storage == spirv::StorageClass::Private;
}

/// Whether `bits` were cut out of a value that was loaded from memory that is
/// not local, so that the driver cannot know them. An emulated f16 arrives like
/// that, and so does one element of a wide access.
static bool isLoaded(Value bits) {
  Operation *op = bits.getDefiningOp();
  if (auto load = dyn_cast_or_null<spirv::LoadOp>(op))
    return !isLocal(load);
  return isa_and_nonnull<spirv::BitcastOp, spirv::BitwiseAndOp,
                         spirv::CompositeExtractOp, spirv::SConvertOp,
                         spirv::ShiftLeftLogicalOp, spirv::ShiftRightLogicalOp,
                         spirv::UConvertOp>(op) &&
         isLoaded(op->getOperand(0));
}

/// Whether the result of `op` must be hidden: because the driver may know it,
/// or because it may skip the op's rounding if it sees the value converted
/// back. `hasTables` says whether the module has an op for which `isTable`
/// holds. What is taken from local memory or from an aggregate may then be a
/// known constant.
static bool revealsResult(Operation *op, bool hasTables) {
  if (isa<spirv::ConvertFToSOp, spirv::ConvertFToUOp>(op))
    return isFloat(op->getOperand(0).getType());
  if (op->getNumResults() != 1 || !isFloat(op->getResult(0).getType()))
    return false;
  if (isa<spirv::ConvertSToFOp, spirv::ConvertUToFOp, spirv::ReferenceOfOp,
          spirv::SpecConstantOperationOp>(op))
    return true;
  if (isa<spirv::FConvertOp>(op))
    return getWidth(op->getResult(0)) < getWidth(op->getOperand(0));
  if (isa<spirv::BitcastOp, spirv::GLUnpackHalf2x16Op>(op))
    return !isLoaded(op->getOperand(0));
  if (auto load = dyn_cast<spirv::LoadOp>(op))
    return hasTables && isLocal(load);
  return hasTables && isa<spirv::CompositeExtractOp>(op) &&
         !isa<VectorType>(op->getOperand(0).getType());
}

/// Whether `op` is a *table*: an initializer of a variable, or a constant array
/// or struct. Its constants cannot be replaced by hidden ones, so they are
/// hidden where they are read.
static bool isTable(Operation *op) {
  return op->hasAttr("initializer") ||
         (isa<spirv::VariableOp>(op) && op->getNumOperands() != 0) ||
         (isa<spirv::ConstantOp>(op) &&
          isa<spirv::ArrayType, spirv::StructType>(op->getResult(0).getType()));
}

static Value stripNegations(Value value) {
  while (auto negation = value.getDefiningOp<spirv::FNegateOp>())
    value = negation.getOperand();
  return value;
}

/// Whether the driver may find that an element of `a` and one of `b` are equal
/// but for their signs. That is so if the same ops compute them from operands
/// that may be equal. A driver may prove two indices equal where we cannot, so
/// any two integers are assumed to be.
static bool mayBeEqual(Value a, Value b, unsigned depth = kComparisonDepth) {
  a = stripNegations(a);
  b = stripNegations(b);
  if (a == b || depth == 0 || isa<IntegerType>(getElementTypeOrSelf(a)))
    return true;
  if (isMoved(b))
    std::swap(a, b);
  Operation *first = a.getDefiningOp(), *second = b.getDefiningOp();
  if (isMoved(a))
    return llvm::any_of(first->getOperands(), [&](Value source) {
      return mayBeEqual(source, b, depth - 1);
    });
  if (!first || !second)
    return !first && !second;
  if (first->getName() != second->getName() ||
      first->getNumOperands() != second->getNumOperands())
    return false;
  if (isa<spirv::AddressOfOp, spirv::ConstantOp>(first))
    return first->getAttrDictionary() == second->getAttrDictionary();
  auto compare = [&](Value x, Value y) { return mayBeEqual(x, y, depth - 1); };
  return llvm::equal(first->getOperands(), second->getOperands(), compare) ||
         llvm::equal(first->getOperands(), llvm::reverse(second->getOperands()),
                     compare);
}

/// Whether the driver may take the result of `op` for a constant because its
/// operands are equal, as in `x - x`, `x + -x`, `x / x` and `x == x`.
static bool mayCancel(Operation *op) {
  bool isSensitive =
      isa<spirv::FDivOp, spirv::FOrdEqualOp, spirv::FOrdGreaterThanEqualOp,
          spirv::FOrdLessThanEqualOp, spirv::FRemOp, spirv::FSubOp,
          spirv::FUnordGreaterThanOp, spirv::FUnordLessThanOp,
          spirv::FUnordNotEqualOp>(op) ||
      (isa<spirv::FAddOp>(op) && llvm::any_of(op->getOperands(), [](Value x) {
         return x.getDefiningOp<spirv::FNegateOp>();
       }));
  return isSensitive && isFloat(op->getOperand(0).getType()) &&
         mayBeEqual(op->getOperand(0), op->getOperand(1));
}

//===----------------------------------------------------------------------===//
// Hiding
//===----------------------------------------------------------------------===//

namespace {
/// Builds hidden copies of the values of one function.
class Hider {
public:
  explicit Hider(spirv::FuncOp function)
      : function(function), prologue(ImplicitLocOpBuilder::atBlockBegin(
                                function.getLoc(), &function.front())) {}

  /// Returns a hidden copy of a scalar or a vector of floats or integers.
  Value hide(ImplicitLocOpBuilder &b, Value value);
  /// Returns a hidden copy of `constant`, built at the start of the function.
  Value hide(spirv::ConstantOp constant);

private:
  Value getZero();
  Value hide(Type type, const APFloat &number);

  spirv::FuncOp function;
  ImplicitLocOpBuilder prologue;
  Value zero;
  DenseMap<Attribute, Value> constants;
};
} // namespace

static Value buildWord(ImplicitLocOpBuilder &b, uint64_t bits) {
  return spirv::ConstantOp::create(
      b, b.getI32Type(), b.getI32IntegerAttr(static_cast<int32_t>(bits)));
}

static Value buildPair(ImplicitLocOpBuilder &b, Value first, Value second) {
  return spirv::CompositeConstructOp::create(
      b, VectorType::get(2, first.getType()), ValueRange{first, second});
}

/// Returns the float of `type` whose bits are the low bits of the i32 `words`.
/// It casts to and from vectors, so that the target needs neither Int16 nor
/// Int64.
static Value buildFromWords(ImplicitLocOpBuilder &b, Type type,
                            ArrayRef<Value> words) {
  if (type.isF16())
    return spirv::CompositeExtractOp::create(
        b, spirv::BitcastOp::create(b, VectorType::get(2, type), words[0]), 0);
  return spirv::BitcastOp::create(
      b, type, type.isF64() ? buildPair(b, words[0], words[1]) : words[0]);
}

/// Returns the zero that the driver cannot recognize: `(n^3 - n) & 1`. One of n
/// and n - 1 is even, and both divide n^3 - n. For n we take the workgroup's z
/// position. That needs no binding or push constant, and is the same in the
/// whole workgroup, so a GPU can keep the result in a scalar register.
Value Hider::getZero() {
  if (zero)
    return zero;
  ImplicitLocOpBuilder &b = prologue;
  Value position = spirv::getBuiltinVariableValue(&function.front().front(),
                                                  spirv::BuiltIn::WorkgroupId,
                                                  b.getI32Type(), b);
  Value n = spirv::CompositeExtractOp::create(b, position, 2);
  if (n.getType() != b.getI32Type())
    n = spirv::BitcastOp::create(b, b.getI32Type(), n);
  Value cube = spirv::IMulOp::create(b, spirv::IMulOp::create(b, n, n), n);
  Value even = spirv::ISubOp::create(b, cube, n);
  zero = spirv::BitwiseAndOp::create(b, even, buildWord(b, 1));
  return zero;
}

Value Hider::hide(ImplicitLocOpBuilder &b, Value value) {
  Type type = value.getType(), word = b.getI32Type();
  if (auto vector = dyn_cast<VectorType>(type)) {
    SmallVector<Value, 4> elements;
    for (int32_t index : llvm::seq<int32_t>(vector.getNumElements()))
      elements.push_back(
          hide(b, spirv::CompositeExtractOp::create(b, value, index)));
    return spirv::CompositeConstructOp::create(b, type, elements);
  }
  auto mix = [&](Value bits) -> Value {
    Value mask = getZero();
    if (getWidth(bits) != 32)
      mask =
          spirv::UConvertOp::create(b, b.getIntegerType(getWidth(bits)), mask);
    if (mask.getType() != bits.getType())
      mask = spirv::BitcastOp::create(b, bits.getType(), mask);
    return spirv::BitwiseXorOp::create(b, bits, mask);
  };
  if (isa<IntegerType>(type))
    return mix(value);
  if (type.isF64()) {
    Value words = spirv::BitcastOp::create(b, VectorType::get(2, word), value);
    return buildFromWords(b, type,
                          {mix(spirv::CompositeExtractOp::create(b, words, 0)),
                           spirv::CompositeExtractOp::create(b, words, 1)});
  }
  if (type.isF16())
    value = buildPair(b, value, value);
  return buildFromWords(b, type, mix(spirv::BitcastOp::create(b, word, value)));
}

/// Returns a hidden constant. It is built from integer constants, because the
/// module may be translated to GLSL, HLSL or Metal, which have no dependable
/// literal for -0, infinity or NaN.
Value Hider::hide(Type type, const APFloat &number) {
  Value &hidden = constants[FloatAttr::get(type, number)];
  if (hidden)
    return hidden;
  uint64_t bits = number.bitcastToAPInt().getZExtValue();
  SmallVector<Value, 2> words = {hide(prologue, buildWord(prologue, bits))};
  if (type.isF64())
    words.push_back(buildWord(prologue, bits >> 32));
  hidden = buildFromWords(prologue, type, words);
  return hidden;
}

Value Hider::hide(spirv::ConstantOp constant) {
  Type type = constant.getType();
  SmallVector<Value, 4> elements;
  for (const APFloat &number : getScalars(constant))
    elements.push_back(hide(getElementTypeOrSelf(type), number));
  if (!isa<VectorType>(type))
    return elements.front();
  Value &hidden = constants[constant.getValue()];
  if (!hidden)
    hidden = spirv::CompositeConstructOp::create(prologue, type, elements);
  return hidden;
}

/// Whether `op` is evaluated before the shader runs, and so takes only
/// constants.
static bool needsConstants(Operation *op) {
  return isa<spirv::VariableOp>(op) ||
         isa<spirv::SpecConstantOperationOp>(op->getParentOp());
}

static void hideIn(spirv::FuncOp function, bool hasTables) {
  // Find everything to hide before changing anything. Hiding creates bitcasts
  // to floats, which the walk would otherwise take for further values to hide.
  SmallVector<OpOperand *> constantUses;
  SmallVector<Operation *> revealing, cancelling;
  function.walk([&](Operation *op) {
    if (needsConstants(op))
      return;
    if (revealsResult(op, hasTables))
      revealing.push_back(op);
    if (mayCancel(op))
      cancelling.push_back(op);
    auto constant = dyn_cast<spirv::ConstantOp>(op);
    if (!constant || !isFloat(constant.getType()))
      return;
    // Zero, infinity, NaN and subnormals are always hidden. Any other constant
    // may stay where it meets an unknown value at once.
    bool isOrdinary = llvm::all_of(
        getScalars(constant), [](const APFloat &x) { return x.isNormal(); });
    for (OpOperand &use : constant->getUses())
      if (!needsConstants(use.getOwner()) &&
          !(isOrdinary && computesWithUnknown(use.getOwner())))
        constantUses.push_back(&use);
  });

  Hider hider(function);
  for (OpOperand *use : constantUses)
    use->set(hider.hide(use->get().getDefiningOp<spirv::ConstantOp>()));
  for (Operation *op : revealing) {
    auto uses = llvm::to_vector(llvm::make_pointer_range(op->getUses()));
    ImplicitLocOpBuilder b(op->getLoc(), op->getNextNode());
    Value hidden = hider.hide(b, op->getResult(0));
    for (OpOperand *use : uses)
      if (!needsConstants(use->getOwner()))
        use->set(hidden);
  }
  for (Operation *op : cancelling) {
    ImplicitLocOpBuilder b(op->getLoc(), op);
    op->setOperand(1, hider.hide(b, op->getOperand(1)));
  }
}

void tospirv::hideFloats(spirv::ModuleOp module,
                         ArrayRef<Operation *> functions) {
  bool hasArithmetic = false, hasTables = false;
  module.walk([&](Operation *op) {
    hasArithmetic |= computes(op);
    hasTables |= isTable(op);
  });
  for (Operation *op : functions)
    if (auto function = cast<spirv::FuncOp>(op);
        hasArithmetic && !function.isExternal())
      hideIn(function, hasTables);
}

//===----------------------------------------------------------------------===//
// Tests for NaN and infinity
//===----------------------------------------------------------------------===//

void tospirv::expandClassTests(Operation *function) {
  function->walk([](Operation *op) {
    if (!isa<spirv::IsNanOp, spirv::IsInfOp>(op))
      return;
    ImplicitLocOpBuilder b(op->getLoc(), op);
    Value x = op->getOperand(0);
    auto getType = [&](Type element) -> Type {
      auto vector = dyn_cast<VectorType>(x.getType());
      return vector ? vector.clone(element) : element;
    };
    auto splat = [&](Attribute scalar) -> Value {
      Type type = getType(cast<TypedAttr>(scalar).getType());
      if (auto vector = dyn_cast<VectorType>(type))
        scalar = DenseElementsAttr::get(vector, scalar);
      return spirv::ConstantOp::create(b, type, scalar);
    };
    // Test the bits of an f32, which needs neither Int16 nor Int64. Converting
    // to f32 keeps NaN and infinity, but a large finite f64 would overflow, so
    // it is scaled down first.
    if (getWidth(x) == 64)
      x = spirv::FMulOp::create(b, x, splat(b.getF64FloatAttr(0x1p-1000)));
    if (getWidth(x) != 32)
      x = spirv::FConvertOp::create(b, getType(b.getF32Type()), x);
    Value magnitude = spirv::BitwiseAndOp::create(
        b, spirv::BitcastOp::create(b, getType(b.getI32Type()), x),
        splat(b.getI32IntegerAttr(0x7fffffff)));
    Value infinity = splat(b.getI32IntegerAttr(0x7f800000));
    op->replaceAllUsesWith(
        isa<spirv::IsNanOp>(op)
            ? spirv::UGreaterThanOp::create(b, magnitude, infinity)
                  .getOperation()
            : spirv::IEqualOp::create(b, magnitude, infinity).getOperation());
    op->erase();
  });
}
