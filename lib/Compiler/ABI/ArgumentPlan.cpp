//===- ArgumentPlan.cpp - A kernel's arguments as resources ---------------===//
//
// Rewrites a kernel to follow an `ArgumentPlan`:
//
//   gpu.func @k(%x: memref<?xf32>, %n: i64)
//
// becomes
//
//   gpu.func @k(%x: memref<?xf32> {binding 0},
//               %low: i32 {push constant at 0}, %high: i32 {at 4})
//     %n = extui %low | extui %high << 32
//
//===----------------------------------------------------------------------===//

#include "Compiler/ABI/ArgumentPlan.h"

#include "Bundle/Manifest.h"
#include "Common/Runs.h"
#include "Compiler/IR/Machine.h"
#include "Compiler/IR/PassBase.h"
#include "Compiler/IR/Types.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Quirks/MaskedIterations.h"
#include "Compiler/Rewrites/SplitRuns.h"
#include "ConvertToSPIRV/IndexArithmetic.h"
#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "IRUtils/Branches.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "mlir/Interfaces/AlignmentAttrInterface.h"

using namespace mlir;
using namespace mlir::tospirv;
using Buffer = ArgumentPlan::Buffer;
using Word = ArgumentPlan::Word;

namespace {
/// Adds the new arguments of a kernel after the old ones, which it removes
/// last.
class ArgumentLowering {
public:
  ArgumentLowering(gpu::GPUFuncOp function, const TargetLimits &limits)
      : function(function), limits(limits), loc(function.getLoc()),
        builder(OpBuilder::atBlockBegin(&function.front())), math(builder, loc),
        numOld(function.getNumArguments()) {}

  void build(KernelOp kernel, const ArgumentPlan &plan,
             ArrayRef<cf::AssertOp> assertions);

private:
  Value addArgument(Type type, ArrayRef<NamedAttribute> attributes);
  Value addView(size_t binding, Type type, bool isReadOnly,
                bool isAliased = false);
  size_t addBinding(bool read, bool write, int64_t offset = 0, int64_t size = 0,
                    bool isMovable = false, bool isAddressed = false);
  void passAddress(Value array, size_t offset);
  void bindBuffer(const Buffer &buffer);
  void bindShared(Value array, size_t binding, bool isReadOnly,
                  Value byteOffset);
  SmallVector<Value> bindWords(const ArgumentPlan &plan);
  void joinWords(Value argument, Value low, Value high);
  SmallVector<StringAttr> bindStatus(ArrayRef<cf::AssertOp> assertions);

  gpu::GPUFuncOp function;
  const TargetLimits &limits;
  Location loc;
  OpBuilder builder;
  IndexArithmetic math;
  unsigned numOld;
  /// Given to each new argument, for `-g`: that of what it is being added for.
  Location origin = loc;
  SmallVector<Type> types, pushConstants;
  SmallVector<Attribute> argumentAttributes;
  SmallVector<BindingAttr> bindings;
};
} // namespace

Value ArgumentLowering::addArgument(Type type,
                                    ArrayRef<NamedAttribute> attributes) {
  types.push_back(type);
  argumentAttributes.push_back(builder.getDictionaryAttr(attributes));
  return function.front().insertArgument(numOld + types.size() - 1, type,
                                         origin);
}

Value ArgumentLowering::addView(size_t binding, Type type, bool isReadOnly,
                                bool isAliased) {
  SmallVector<NamedAttribute> attributes = {
      {spirv::getInterfaceVarABIAttrName(),
       spirv::getInterfaceVarABIAttr(0, binding, std::nullopt,
                                     builder.getContext())}};
  if (isAliased)
    attributes.emplace_back(kAliasedAttrName, builder.getUnitAttr());
  else if (isReadOnly)
    attributes.emplace_back(kReadOnlyAttrName, builder.getUnitAttr());
  return addArgument(type, attributes);
}

size_t ArgumentLowering::addBinding(bool read, bool write, int64_t offset,
                                    int64_t size, bool isMovable,
                                    bool isAddressed) {
  bindings.push_back(builder.getAttr<BindingAttr>(read, write, offset, size,
                                                  isMovable, isAddressed));
  return bindings.size() - 1;
}

/// Takes the address of `array` from the push constants at `offset`, and makes
/// the loads that suit it go through that.
void ArgumentLowering::passAddress(Value array, size_t offset) {
  origin = array.getLoc();
  MemRefType type =
      MemRefType::Builder(cast<MemRefType>(array.getType()))
          .setMemorySpace(builder.getAttr<spirv::StorageClassAttr>(
              spirv::StorageClass::PhysicalStorageBuffer));
  for (OpOperand &use : llvm::make_filter_range(array.getUses(), suitsAddress))
    keepUnmasked(use.getOwner());
  array.replaceUsesWithIf(
      addArgument(type, NamedAttribute(kPushConstantOffsetAttrName,
                                       builder.getI32IntegerAttr(
                                           static_cast<int32_t>(offset)))),
      suitsAddress);
}

/// Builds `access` on the one of `pieces` that has the element at `position`.
static SmallVector<Value> buildPiecewise(OpBuilder &builder, Operation *access,
                                         ValueRange pieces, int64_t pieceLength,
                                         Value position) {
  Location loc = access->getLoc();
  IndexArithmetic math(builder, loc);
  auto getStart = [&](size_t piece) {
    return math.constant(static_cast<int64_t>(piece) * pieceLength);
  };
  auto isBefore = [&](size_t piece) -> Value {
    return arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::ult,
                                 position, getStart(piece));
  };
  auto buildAccess = [&](size_t piece) -> SmallVector<Value> {
    Value within = piece == 0 ? position : math.sub(position, getStart(piece));
    Operation *copy = builder.clone(*access);
    getElementAccess(copy)->memref.set(pieces[piece]);
    getElementAccess(copy)->indices.assign(within);
    return copy->getResults();
  };
  return buildBranchByHalves(builder, loc, access->getResultTypes(),
                             pieces.size(), isBefore, buildAccess);
}

/// A run (Common/Runs.h) may start in one piece and end in the next, unless it
/// is aligned to its size. This has the runs of `array` split where they do.
static void splitAtEndsOfPieces(Value array, int64_t pieceLength) {
  for (Operation *run : llvm::filter_to_vector(array.getUsers(), isRun)) {
    if (std::cmp_greater_equal(cast<AlignmentAttrOpInterface>(run)
                                   .getMaybeAlign()
                                   .valueOrOne()
                                   .value(),
                               getAccessedBytes(run)))
      continue;
    ImplicitLocOpBuilder builder(run->getLoc(), run);
    IndexArithmetic math(builder, run->getLoc());
    Value within = math.rem(getElementAccess(run)->indices[0].get(),
                            math.constant(pieceLength));
    splitRunUnless(run, arith::CmpIOp::create(
                            builder, arith::CmpIPredicate::sle, within,
                            math.constant(pieceLength - getRunLength(run))));
  }
}

void ArgumentLowering::bindBuffer(const Buffer &buffer) {
  Value array = function.getArgument(buffer.argument);
  origin = array.getLoc();
  if (buffer.pieces == 1 && !buffer.isWindowed) {
    size_t binding =
        addBinding(buffer.read, buffer.write, /*offset=*/0, /*size=*/0,
                   /*isMovable=*/false, buffer.isAddressed);
    array.replaceAllUsesWith(
        addView(binding, array.getType(), !buffer.write, buffer.isAliased));
    return;
  }

  int64_t bytes = getPieceBytes(limits);
  Type element = getElementTypeOrSelf(array);
  SmallVector<Value> pieces;
  for (int64_t piece : llvm::seq(buffer.pieces))
    pieces.push_back(
        addView(addBinding(buffer.read, buffer.write, piece * bytes, bytes,
                           buffer.isWindowed),
                MemRefType::get(ShapedType::kDynamic, element), !buffer.write,
                buffer.isAliased));
  if (buffer.pieces > 1)
    splitAtEndsOfPieces(array, bytes / getStorageSize(element));
  for (Operation *access : llvm::to_vector(array.getUsers())) {
    IRRewriter rewriter(access);
    rewriter.replaceOp(
        access, buildPiecewise(rewriter, access, pieces,
                               bytes / getStorageSize(element),
                               getElementAccess(access)->indices[0].get()));
  }
}

/// Makes `array` a view at `byteOffset` into the shared binding. The first
/// array in it has no offset, and needs no view.
void ArgumentLowering::bindShared(Value array, size_t binding, bool isReadOnly,
                                  Value byteOffset) {
  origin = array.getLoc();
  auto type = cast<MemRefType>(array.getType());
  if (!byteOffset)
    return array.replaceAllUsesWith(addView(binding, type, isReadOnly));
  // Each array gets its own argument of bytes, so that the conversion can give
  // each its own element type. The dynamic size of the view is never read, so 0
  // will do.
  Value bytes =
      addView(binding,
              MemRefType::get(ShapedType::kDynamic, builder.getI8Type(),
                              AffineMap(), type.getMemorySpace()),
              isReadOnly);
  array.replaceAllUsesWith(memref::ViewOp::create(
      builder, loc, type, bytes, byteOffset,
      SmallVector<Value>(type.getNumDynamicDims(), math.constant(0))));
}

SmallVector<Value> ArgumentLowering::bindWords(const ArgumentPlan &plan) {
  Type i32 = builder.getI32Type();
  Value spill;
  SmallVector<Value> values;
  for (auto [number, word] : llvm::enumerate(plan.words)) {
    bool isIndex = word.kind == Word::Kind::Offset ||
                   function.getArgument(word.argument).getType().isIndex();
    Type type = isIndex ? builder.getIndexType() : i32;
    auto position = static_cast<int32_t>(number);
    if (number < plan.numPushed) {
      origin = function.getArgument(word.argument).getLoc();
      pushConstants.push_back(type);
      values.push_back(addArgument(
          type, NamedAttribute(kPushConstantOffsetAttrName,
                               builder.getI32IntegerAttr(4 * position))));
      continue;
    }
    origin = NameLoc::get(builder.getStringAttr("spilled"), loc);
    if (!spill)
      spill = addView(addBinding(/*read=*/true, /*write=*/false),
                      MemRefType::get(ShapedType::kDynamic, i32),
                      /*isReadOnly=*/true);
    Value loaded = memref::LoadOp::create(
        builder, loc, spill,
        math.constant(position - static_cast<int64_t>(plan.numPushed)));
    values.push_back(
        getValueOrCreateCastToIndexLike(builder, loc, type, loaded));
  }
  return values;
}

/// Replaces a scalar `argument` with the value of its one or two words.
void ArgumentLowering::joinWords(Value argument, Value low, Value high) {
  Type type = argument.getType();
  if (type.isIndex())
    return argument.replaceAllUsesWith(low);
  Type bits = builder.getIntegerType(type.getIntOrFloatBitWidth());
  auto resize = [&](Value word) {
    return convertScalarToDtype(builder, loc, word, bits,
                                /*isUnsignedCast=*/true);
  };
  Value value = resize(low);
  if (high) {
    Value shift = arith::ConstantIntOp::create(builder, loc, bits, 32);
    value = arith::OrIOp::create(
        builder, loc, value,
        arith::ShLIOp::create(builder, loc, resize(high), shift));
  }
  argument.replaceAllUsesWith(
      builder.createOrFold<arith::BitcastOp>(loc, type, value));
}

/// Replaces `assertions` with writes to the status word, and returns their
/// messages in the order of their codes, which start at 1:
///
///   cf.assert %ok, "..."   =>   %code = select %ok, 0, 1
///                               if %code != 0: atomic maxu %code, %status
///
/// The status word keeps the largest code that any invocation writes. Messages
/// are numbered from the last, so that the first to fail in the program is the
/// one reported. A block writes once, at its end, for all its assertions.
SmallVector<StringAttr>
ArgumentLowering::bindStatus(ArrayRef<cf::AssertOp> assertions) {
  Type i32 = builder.getI32Type();
  origin = NameLoc::get(builder.getStringAttr("status"), loc);
  Value status =
      addView(bindings.size(), MemRefType::get(1, i32), /*isReadOnly=*/false);
  Value position = math.constant(0);
  Value zero = arith::ConstantIntOp::create(builder, loc, i32, 0);
  llvm::MapVector<StringAttr, int64_t> messages;
  for (cf::AssertOp assertion : assertions)
    messages.try_emplace(assertion.getMsgAttr(), messages.size());

  llvm::MapVector<Block *, Value> codes;
  for (cf::AssertOp assertion : assertions) {
    IRRewriter rewriter(assertion);
    Value code = arith::SelectOp::create(
        rewriter, loc, assertion.getArg(), zero,
        arith::ConstantIntOp::create(rewriter, loc, i32,
                                     std::ssize(messages) -
                                         messages[assertion.getMsgAttr()]));
    Value &worst = codes[assertion->getBlock()];
    worst = worst ? arith::MaxUIOp::create(rewriter, loc, worst, code) : code;
    rewriter.eraseOp(assertion);
  }
  for (auto [block, code] : codes) {
    auto atEnd = OpBuilder::atBlockTerminator(block);
    Value fails =
        arith::CmpIOp::create(atEnd, loc, arith::CmpIPredicate::ne, code, zero);
    atEnd.setInsertionPoint(scf::IfOp::create(atEnd, loc, fails).thenYield());
    memref::AtomicRMWOp::create(atEnd, loc, arith::AtomicRMWKind::maxu, code,
                                status, position);
  }
  return llvm::to_vector(llvm::reverse(messages.keys()));
}

void ArgumentLowering::build(KernelOp kernel, const ArgumentPlan &plan,
                             ArrayRef<cf::AssertOp> assertions) {
  // The op that the builder points at may be replaced below.
  builder.setInsertionPoint(math.constant(0).getDefiningOp());
  size_t numAddresses = 0;
  for (const Buffer &buffer : plan.buffers) {
    if (buffer.isAddressed)
      passAddress(function.getArgument(buffer.argument),
                  bundle::getAddressOffset(plan.numPushed, numAddresses++));
    bindBuffer(buffer);
  }
  bool writesShared = llvm::any_of(
      plan.sharedBuffers, [](const Buffer &buffer) { return buffer.write; });
  size_t shared = bindings.size();
  if (!plan.sharedBuffers.empty())
    addBinding(/*read=*/true, writesShared);

  SmallVector<Value> values = bindWords(plan);
  for (auto [number, word] : llvm::enumerate(plan.words)) {
    Value argument = function.getArgument(word.argument);
    if (word.kind == Word::Kind::Offset)
      bindShared(argument, shared, !writesShared,
                 word.argument == plan.sharedBuffers.front().argument
                     ? Value()
                     : values[number]);
    else if (word.kind == Word::Kind::High)
      joinWords(argument, values[number - 1], values[number]);
    else if (getStorageSize(argument.getType()) <= 4)
      joinWords(argument, values[number], /*high=*/nullptr);
  }
  SmallVector<StringAttr> messages;
  if (!assertions.empty())
    messages = bindStatus(assertions);
  kernel.setAbiAttr(
      builder.getAttr<ABIAttr>(spirv::lookupLocalWorkGroupSize(function),
                               bindings, pushConstants, messages));

  function.front().eraseArguments(0, numOld);
  function.setFunctionType(builder.getFunctionType(types, {}));
  function.setArgAttrsAttr(builder.getArrayAttr(argumentAttributes));
}

FailureOr<ArgumentPlan> tospirv::lowerArguments(KernelOp kernel,
                                                gpu::GPUFuncOp function,
                                                const TargetLimits &limits,
                                                const BindingOptions &options) {
  SmallVector<cf::AssertOp> assertions;
  function.walk([&](cf::AssertOp op) { assertions.push_back(op); });
  FailureOr<ArgumentPlan> plan =
      planArguments(function, !assertions.empty(), limits, options);
  if (failed(plan))
    return failure();
  // Nothing keeps a load through an address within its array, so the kernel
  // must. An author who launches a kernel would not know to pass one.
  if (Machine::get(getTarget(kernel)).addressedWord > 0 &&
      !kernel.getUnguarded() && !options.keepsArguments)
    chooseAddresses(*plan, function, limits);
  ArgumentLowering(function, limits).build(kernel, *plan, assertions);
  return plan;
}
