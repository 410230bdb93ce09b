//===- PrepareInput.cpp - Check a program and adapt its signatures --------===//
//
// This pass refuses the types and ops that no later stage could handle, while
// an error can still point at what the user wrote. It also restates what lies
// at the edge of a program: signatures, globals and signed types (see
// Signs.cpp).
//
// A caller of a bundle passes and receives only dense arrays. So a scalar in
// the signature of a public function is wrapped in a 0-d tensor, and a memref
// loses its layout:
//
//   func.func @f(%x: f32, %m: memref<4xf32, strided<[?]>>) -> f32
//
// becomes
//
//   func.func @f(%a: tensor<f32>, %b: memref<4xf32>) -> tensor<f32> {
//     %x = tensor.extract %a[]
//     %m = memref.cast %b : memref<4xf32> to memref<4xf32, strided<[?]>>
//     ...
//     %wrapped = tensor.from_elements %result : tensor<f32>
//
//===----------------------------------------------------------------------===//

#include "Compiler/Input/Passes.h"

#include "Bundle/Manifest.h"
#include "Compiler/IR/Types.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Input/Prints.h"
#include "Compiler/Input/Signs.h"
#include "Compiler/Input/TypeCasts.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MLProgram/IR/MLProgram.h"
#include "llvm/Support/CheckedArithmetic.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_PREPAREINPUTPASS
#include "Compiler/Input/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

/// Fails if `type` is a tensor or a memref that a device cannot hold.
static LogicalResult checkArrayType(Location loc, Type type) {
  if (!isa<TensorType, BaseMemRefType>(type))
    return success();
  auto array = cast<ShapedType>(type);
  if (!array.hasRank())
    return emitError(loc) << type << " is unranked; give it a rank";
  if (!isStorable(array.getElementType()))
    return emitError(loc) << "the elements of " << type
                          << " cannot be stored on a device; use integers or "
                             "floats of at most 64 bits";
  if (auto tensor = dyn_cast<RankedTensorType>(type);
      tensor && tensor.getEncoding())
    return emitError(loc) << type << " has an encoding; tensors must be dense";
  if (auto memref = dyn_cast<MemRefType>(type); memref && !memref.isStrided())
    return emitError(loc) << "the layout of " << type << " is not strided";

  int64_t count = 1;
  for (int64_t size : array.getShape()) {
    count =
        llvm::checkedMul(count, std::max<int64_t>(size, 1)).value_or(INT64_MAX);
    if (count > bundle::kMaxElements)
      return emitError(loc) << type << " is too large: the limit is "
                            << bundle::kMaxElements << " elements";
  }
  return success();
}

/// Erases `gpu.host_register` and `gpu.host_unregister`, and the casts to
/// unranked memrefs that only they need. They let a kernel reach the host's
/// memory, and here every array is on the device.
static void eraseRegistrations(ModuleOp module) {
  module.walk([](Operation *op) {
    if (!isa<gpu::HostRegisterOp, gpu::HostUnregisterOp>(op))
      return;
    auto cast = op->getOperand(0).getDefiningOp<memref::CastOp>();
    op->erase();
    if (cast && cast->use_empty())
      cast.erase();
  });
}

/// Refuses the calls that could not be inlined, which are typical of a test
/// that brings its own `main`. This check comes first, because the others would
/// blame an op that only leads up to the call, such as a cast to an unranked
/// memref.
static LogicalResult checkSelfContained(Operation *op) {
  auto call = dyn_cast<func::CallOp>(op);
  if (!call)
    return success();
  // These are the clocks of MLIR's CPU runner.
  if (call.getCallee() == "rtclock" || call.getCallee() == "nanoTime")
    return op->emitError()
           << "a program cannot time itself with " << call.getCalleeAttr()
           << ", since its ops are fused and moved across the call; remove "
              "it, and use tospirv-run --benchmark or --profile";
  return op->emitError() << "cannot inline the call to " << call.getCalleeAttr()
                         << ": it must have a body, and not be recursive";
}

static LogicalResult checkOp(Operation *op) {
  if (isa<memref::AllocOp, memref::AllocaOp, gpu::AllocOp>(op) &&
      !cast<MemRefType>(op->getResultTypes().front()).getLayout().isIdentity())
    return op->emitError("an allocation must have the identity layout; "
                         "take a view of a larger one");
  for (Type type : op->getResultTypes())
    if (failed(checkArrayType(op->getLoc(), type)))
      return failure();
  return success();
}

/// Returns the array type in which a caller passes a value of `type`.
static FailureOr<Type> getParameterType(Location loc, Type type) {
  if (failed(checkArrayType(loc, type)))
    return failure();
  Type element = isa<VectorType>(type) ? type : getElementTypeOrSelf(type);
  std::string name;
  llvm::raw_string_ostream(name) << element;
  if (!bundle::symbolizeElementType(name))
    return emitError(loc)
           << "a public function cannot take or return " << type
           << "; its elements must be i1, integers of 8, 16, 32 or "
              "64 bits, index, floats of 8, 16, 32 or 64 bits, or complex "
              "numbers of f16, f32 or f64";
  if (auto memref = dyn_cast<MemRefType>(type)) {
    Type dense = MemRefType::Builder(memref).setLayout({});
    if (!memref::CastOp::areCastCompatible(dense, type))
      return emitError(loc) << "callers pass dense row-major arrays, which "
                            << type << " cannot describe";
    return dense;
  }
  return isa<TensorType>(type) ? type : RankedTensorType::get({}, type);
}

/// Returns the contents of `memref` as a tensor. This builds a `to_tensor`, as
/// a program would, and tospirv-normalize later turns that into a copy.
static Value buildContents(OpBuilder &builder, Location loc, Value memref) {
  return bufferization::ToTensorOp::create(
      builder, loc, getTensorTypeOf(memref.getType()), memref);
}

/// Makes each argument and result of `function` a dense array.
static LogicalResult makeSignatureDense(func::FuncOp function) {
  Block &entry = function.front();
  auto builder = OpBuilder::atBlockBegin(&entry);
  for (BlockArgument argument : entry.getArguments()) {
    Location loc = argument.getLoc();
    Type original = argument.getType();
    FailureOr<Type> type = getParameterType(loc, original);
    if (failed(type))
      return failure();
    if (*type == original)
      continue;
    argument.setType(*type);
    Operation *unwrap =
        isa<MemRefType>(original)
            ? memref::CastOp::create(builder, loc, original, argument)
            : tensor::ExtractOp::create(builder, loc, argument).getOperation();
    argument.replaceAllUsesExcept(unwrap->getResult(0), unwrap);
  }

  auto exit = dyn_cast<func::ReturnOp>(entry.getTerminator());
  if (!exit)
    return function.emitError("the function never returns");
  builder.setInsertionPoint(exit);
  for (OpOperand &result : exit->getOpOperands()) {
    Value value = result.get();
    Location loc = exit.getLoc();
    // The caller receives a whole array, so what may be a view of part of one
    // is returned as a dense copy.
    if (auto memref = dyn_cast<MemRefType>(value.getType());
        memref && (!memref.getLayout().isIdentity() || !isWholeView(value) ||
                   !isOwnStorage(getBaseMemRef(value))))
      value = buildContents(builder, loc, value);
    FailureOr<Type> type = getParameterType(loc, value.getType());
    if (failed(type))
      return failure();
    if (*type != value.getType())
      value = tensor::FromElementsOp::create(builder, loc, *type, value);
    result.set(value);
  }
  function.setType(builder.getFunctionType(entry.getArgumentTypes(),
                                           exit.getOperandTypes()));
  return success();
}

/// Replaces an immutable `global` with a constant at each load, and a mutable
/// one with a `memref.global` that its loads and stores copy from and to.
static LogicalResult lowerGlobal(ml_program::GlobalOp global, ModuleOp module) {
  auto type = dyn_cast<RankedTensorType>(global.getType());
  auto value = dyn_cast_if_present<ElementsAttr>(global.getValueAttr());
  if (!type || !type.hasStaticShape() || !value || value.getType() != type)
    return global.emitError(
        "a global must be a tensor of static shape with an initial value");
  auto memref = MemRefType::get(type.getShape(), type.getElementType());

  OpBuilder builder(global);
  if (global.getIsMutable())
    memref::GlobalOp::create(builder, global.getLoc(), global.getSymName(),
                             builder.getStringAttr("private"), memref, value,
                             /*constant=*/false, /*alignment=*/nullptr);
  for (SymbolTable::SymbolUse use : SymbolTable::getSymbolUses(global, module)
                                        .value_or(SymbolTable::UseRange({}))) {
    Operation *user = use.getUser();
    Location loc = user->getLoc();
    builder.setInsertionPoint(user);
    auto getGlobal = [&] {
      return memref::GetGlobalOp::create(builder, loc, memref,
                                         global.getSymName());
    };
    // A `to_tensor` would see later stores to the global, so take a copy now.
    auto buildLoad = [&]() -> Value {
      return bufferization::AllocTensorOp::create(
          builder, loc, type, /*dynamicSizes=*/ValueRange(),
          /*copy=*/buildContents(builder, loc, getGlobal()));
    };
    if (auto store = dyn_cast<ml_program::GlobalStoreOp>(user))
      buildStore(builder, loc, store.getValue(), getGlobal());
    else if (!isa<ml_program::GlobalLoadOp, ml_program::GlobalLoadConstOp>(
                 user))
      return user->emitError("only plain loads and stores may use a global");
    else
      user->getResult(0).replaceAllUsesWith(
          global.getIsMutable()
              ? buildLoad()
              : arith::ConstantOp::create(builder, loc, value));
    user->erase();
  }
  global.erase();
  return success();
}

/// Returns the value of `op` if it is one of the LLVM dialect's constants, with
/// which C front ends initialize variables. Zero will do for an undefined one.
static TypedAttr getLLVMConstant(Operation *op) {
  if (!isa<LLVM::ConstantOp, LLVM::PoisonOp, LLVM::UndefOp, LLVM::ZeroOp>(op))
    return {};
  Type type = op->getResultTypes().front();
  if (!getElementTypeOrSelf(type).isIntOrFloat())
    return {};
  auto constant = dyn_cast<LLVM::ConstantOp>(op);
  if (!constant)
    return Builder(op).getZeroAttr(type);
  auto value = dyn_cast<TypedAttr>(constant.getValue());
  if (value && value.getType() == type)
    return value;
  // As in `llvm.mlir.constant(1 : index) : i64`, the two types may differ.
  auto integer = dyn_cast_if_present<IntegerAttr>(value);
  if (!integer || !type.isInteger())
    return {};
  unsigned width = type.getIntOrFloatBitWidth();
  bool isSigned =
      !integer.getType().isUnsignedInteger() && !integer.getType().isInteger(1);
  return IntegerAttr::get(type, isSigned
                                    ? integer.getValue().sextOrTrunc(width)
                                    : integer.getValue().zextOrTrunc(width));
}

static LogicalResult prepare(ModuleOp module) {
  eraseRegistrations(module);
  if (failed(preparePrints(module)))
    return failure();
  dropSigns(module);
  removeTypeCasts(module);
  module.walk([](Operation *op) {
    if (TypedAttr value = getLLVMConstant(op))
      IRRewriter(op).replaceOpWithNewOp<arith::ConstantOp>(op, value);
  });
  for (auto global :
       llvm::make_early_inc_range(module.getOps<ml_program::GlobalOp>()))
    if (failed(lowerGlobal(global, module)))
      return failure();

  bool hasEntry = false;
  for (Operation &op : llvm::make_early_inc_range(module.getOps())) {
    if (!isa<func::FuncOp, memref::GlobalOp, KernelOp>(op))
      return op.emitError() << "'" << op.getName()
                            << "' is not supported at the top of a program; "
                               "expected functions, globals and gpu.modules";
    hasEntry |= !isa<memref::GlobalOp>(op);
    auto function = dyn_cast<func::FuncOp>(op);
    if (op.walk([](Operation *op) {
            return WalkResult(checkSelfContained(op));
          }).wasInterrupted())
      return failure();
    if (!function || function.isExternal())
      continue;
    if (function.walk([](Operation *op) { return WalkResult(checkOp(op)); })
            .wasInterrupted() ||
        (function.isPublic() && failed(makeSignatureDense(function))))
      return failure();
  }
  if (!hasEntry)
    return emitError(module.getLoc(),
                     "nothing to compile: no public function and no kernel");
  return success();
}

namespace {
struct PrepareInputPass
    : tospirv::impl::PrepareInputPassBase<PrepareInputPass> {
  void runOnOperation() override {
    if (failed(prepare(getOperation())))
      signalPassFailure();
  }
};
} // namespace
