//===- Prints.cpp - Check and restate what a program prints ---------------===//
//
// A test that was written for `mlir-runner` shows its results by calling the
// runner's library. Those calls become `gpu.printf`, with the same text:
//
//   call @printF32(%x)          =>   gpu.printf "%g", %x
//   call @printMemrefF32(%m)    =>   a heading, and loops that print elements
//
//===----------------------------------------------------------------------===//

#include "Compiler/Input/Prints.h"

#include "Common/Printing.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/PassBase.h"
#include "ConvertToSPIRV/IndexArithmetic.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace mlir::tospirv;

/// Returns the format of the runner's function `name`, if that prints a scalar
/// or punctuation.
static std::optional<StringRef> getRunnerFormat(StringRef name) {
  return llvm::StringSwitch<std::optional<StringRef>>(name)
      .Case("printI64", "%d")
      .Case("printU64", "%u")
      .Cases({"printF16", "printBF16", "printF32", "printF64"}, "%g")
      .Case("printOpen", "( ")
      .Case("printClose", " )")
      .Case("printComma", ", ")
      .Case("printNewline", "\n")
      .Default(std::nullopt);
}

/// Prints one element of an array as C++ does, which takes a byte for a
/// character.
static void printElement(ImplicitLocOpBuilder &b, Value element) {
  Type type = element.getType();
  if (isa<ComplexType>(type)) {
    gpu::PrintfOp::create(b, "(%g,%g)",
                          ValueRange{complex::ReOp::create(b, element),
                                     complex::ImOp::create(b, element)});
    return;
  }
  StringRef format = isa<FloatType>(type) ? "%g"
                     : type.isIndex()     ? "%u"
                     : type.isInteger(8)  ? "%c"
                                          : "%d";
  gpu::PrintfOp::create(b, format, element);
}

/// Prints the part of `array` at `indices`, in brackets, with a line for each
/// row.
static void printElements(ImplicitLocOpBuilder b, Value array,
                          ArrayRef<Value> sizes, SmallVector<Value> indices) {
  if (indices.size() == sizes.size()) {
    if (isa<TensorType>(array.getType()))
      return printElement(b, tensor::ExtractOp::create(b, array, indices));
    return printElement(b, memref::LoadOp::create(b, array, indices));
  }
  IndexArithmetic math(b, b.getLoc());
  Value zero = math.constant(0);
  gpu::PrintfOp::create(b, "[", ValueRange());
  auto loop =
      scf::ForOp::create(b, zero, sizes[indices.size()], math.constant(1));
  gpu::PrintfOp::create(b, "]", ValueRange());

  b.setInsertionPointToStart(loop.getBody());
  indices.push_back(loop.getInductionVar());
  auto isLater =
      scf::IfOp::create(b, arith::CmpIOp::create(b, arith::CmpIPredicate::ne,
                                                 indices.back(), zero));
  std::string separator = indices.size() == sizes.size() ? ", " : ", \n";
  OpBuilder inside = isLater.getThenBodyBuilder();
  gpu::PrintfOp::create(inside, b.getLoc(),
                        separator.append(indices.size(), ' '), ValueRange());
  printElements(b, array, sizes, indices);
}

/// Prints a ranked `array` as the runner's `printMemrefF32` and its like do. A
/// device has no addresses to show, so the base is 0.
static void printArray(ImplicitLocOpBuilder &b, Value array, bool isUnranked) {
  auto type = cast<ShapedType>(array.getType());
  IndexArithmetic math(b, b.getLoc());
  SmallVector<Value> sizes;
  for (int64_t dim : llvm::seq(type.getRank()))
    sizes.push_back(linalg::createOrFoldDimOp(b, b.getLoc(), array, dim));
  Value offset = math.constant(0);
  SmallVector<Value> strides = math.getRowMajorStrides(sizes);
  if (auto memref = dyn_cast<MemRefType>(type);
      memref && !memref.getLayout().isIdentity()) {
    auto layout = memref::ExtractStridedMetadataOp::create(b, array);
    offset = layout.getOffset();
    strides = layout.getStrides();
  }

  std::string list =
      llvm::join(SmallVector<StringRef>(sizes.size(), "%d"), ", ");
  gpu::PrintfOp::create(b,
                        (Twine(isUnranked ? "Unranked " : "") +
                         "Memref base@ = 0x0 rank = " + Twine(sizes.size()) +
                         " offset = %d sizes = [" + list + "] strides = [" +
                         list + "] data = \n" + (sizes.empty() ? "[" : ""))
                            .str(),
                        llvm::to_vector(llvm::concat<Value>(SmallVector{offset},
                                                            sizes, strides)));
  printElements(b, array, sizes, {});
  gpu::PrintfOp::create(b, sizes.empty() ? "]\n" : "\n", ValueRange());
}

/// Replaces `call`, whose callee has no body, if it is one of the runner's
/// functions that print. Any other call is refused later.
static void replaceRunnerCall(func::CallOp call) {
  ImplicitLocOpBuilder b(call.getLoc(), call);
  if (call.getNumResults() != 0)
    return;
  if (std::optional<StringRef> format = getRunnerFormat(call.getCallee())) {
    if (!llvm::all_of(call.getOperandTypes(),
                      [](Type type) { return type.isIntOrIndexOrFloat(); }))
      return;
    gpu::PrintfOp::create(b, *format, call.getOperands());
    return call.erase();
  }

  static const llvm::Regex kPrintsArray(
      "^printMemref([0-4]d)?(I8|I16|I32|I64|F16|BF16|F32|F64|Ind|C32|C64)$");
  if (call.getNumOperands() != 1 || !kPrintsArray.match(call.getCallee()))
    return;
  // The program has cast the array to an unranked type just for this call.
  Value argument = call.getOperand(0), array = argument;
  auto isUnranked = llvm::IsaPred<UnrankedMemRefType, UnrankedTensorType>;
  Operation *cast = argument.getDefiningOp();
  if (isUnranked(argument.getType()) &&
      isa_and_present<memref::CastOp, tensor::CastOp>(cast))
    array = cast->getOperand(0);
  if (!isa<MemRefType, RankedTensorType>(array.getType()))
    return;
  Type element = getElementTypeOrSelf(array);
  if (auto complex = dyn_cast<ComplexType>(element))
    element = complex.getElementType();
  if (!element.isIntOrIndexOrFloat())
    return;
  printArray(b, array, array != argument);
  call.erase();
  if (array != argument && cast->use_empty())
    cast->erase();
}

static LogicalResult checkPrint(Operation *op) {
  std::string cause = isPrint(op) ? explainBadPrint(op) : "";
  if (cause.empty())
    return success();
  return op->emitError() << "'" << op->getName() << "' cannot print: " << cause;
}

LogicalResult tospirv::preparePrints(ModuleOp module) {
  SymbolTable symbols(module);
  for (auto function : module.getOps<func::FuncOp>())
    for (Operation *op : llvm::filter_to_vector(getHostOps(function),
                                                llvm::IsaPred<func::CallOp>))
      if (auto call = cast<func::CallOp>(op);
          symbols.lookup<func::FuncOp>(call.getCallee()).isExternal())
        replaceRunnerCall(call);
  if (failed(verifyEach(module, checkPrint)))
    return failure();

  // Move the sign of an unsigned operand into a format.
  module.walk([](Operation *op) {
    if (!isPrint(op) || llvm::none_of(op->getOperandTypes(), [](Type type) {
          return getElementTypeOrSelf(type).isUnsignedInteger();
        }))
      return;
    IRRewriter rewriter(op);
    Printout printout = buildPrintout(rewriter, op);
    rewriter.replaceOpWithNewOp<gpu::PrintfOp>(op, printout.format.str(),
                                               printout.values);
  });
  return success();
}
