//===- Printing.cpp - Ops that print --------------------------------------===//
//
// C's `printf` learns the type of an argument from the format, and prints
// garbage if the two disagree. Here the types are known, so the operand decides
// how many bits are printed, and the field only how: `%d` prints all of an i64.
//
// A shader prints with the instruction DebugPrintf, which a driver ignores. A
// tool in between, such as the Khronos validation layer, records its operands
// and formats them, and takes less than C does:
//
// - It has no `%c`, and no length modifier but `l`, which it finds only in the
//   exact fields `%ld`, `%lu` and `%lx`. Older layers lack `%ld`, and doubles.
// - It takes an `l` that follows a field as part of that field.
//
//===----------------------------------------------------------------------===//

#include "Common/Printing.h"

#include "Common/OpenCLPrintf.h"
#include "ConvertToSPIRV/ElementBuilder.h"
#include "ConvertToSPIRV/IndexBitwidth.h"
#include "ConvertToSPIRV/Instruction.h"
#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "IRUtils/Vectors.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace mlir::tospirv;

/// The validation layer notes which operands of a DebugPrintf are doubles in
/// the bits of one word. So a printout with more values is cut into several.
constexpr size_t kMaxValuesPerInstruction = 32;
/// An OpString holds under 256 KiB, and a format spells each `%` of its text
/// twice. So one instruction prints at most this many bytes of text.
constexpr size_t kMaxTextPerInstruction = size_t(64) << 10;

//===----------------------------------------------------------------------===//
// Printouts
//===----------------------------------------------------------------------===//

bool tospirv::isPrint(Operation *op) {
  return isa<gpu::PrintfOp, vector::PrintOp>(op);
}

/// Appends `field` for each element of a vector of `shape`, in parentheses.
static void appendElements(Format &format, ArrayRef<int64_t> shape,
                           const FormatField &field) {
  if (shape.empty())
    return format.append(field);
  format.append("( ");
  for (int64_t index : llvm::seq(shape.front())) {
    format.append(index == 0 ? "" : ", ");
    appendElements(format, shape.drop_front(), field);
  }
  format.append(" )");
}

static StringRef getText(vector::PrintPunctuation punctuation) {
  switch (punctuation) {
  case vector::PrintPunctuation::NoPunctuation:
    return "";
  case vector::PrintPunctuation::NewLine:
    return "\n";
  case vector::PrintPunctuation::Comma:
    return ", ";
  case vector::PrintPunctuation::Open:
    return "( ";
  case vector::PrintPunctuation::Close:
    return " )";
  }
  llvm_unreachable("unknown punctuation");
}

/// Returns the format that gives the text which `op` prints on the CPU.
static Format getFormat(vector::PrintOp op) {
  Format format;
  if (std::optional<StringRef> text = op.getStringLiteral()) {
    format.append(text->substr(0, text->find('\0')));
    return format;
  }
  if (op.getSource()) {
    Type scalar = getElementTypeOrSelf(op.getSource());
    FormatField field{isa<FloatType>(scalar) ? 'g'
                      : scalar.isIndex()     ? 'u'
                                             : 'd'};
    SmallVector<int64_t> shape;
    if (auto vector = dyn_cast<VectorType>(op.getSource().getType())) {
      shape.assign(vector.getShape());
      shape.resize(std::max<size_t>(shape.size(), 1), 1);
    }
    appendElements(format, shape, field);
  }
  format.append(getText(op.getPunctuation()));
  return format;
}

static Result<Format> getFormat(Operation *op) {
  if (auto printf = dyn_cast<gpu::PrintfOp>(op))
    return Format::parse(printf.getFormat());
  return getFormat(cast<vector::PrintOp>(op));
}

std::string tospirv::explainBadPrint(Operation *op) {
  for (Type type : op->getOperandTypes()) {
    if (auto vector = dyn_cast<VectorType>(type);
        vector && !canTakeApart(vector))
      return llvm::formatv("'{0}' must have a fixed size, of at most {1} "
                           "elements",
                           type, kMaxVectorElements);
    Type scalar = getElementTypeOrSelf(type);
    if (!scalar.isIndex() && (!scalar.isIntOrFloat() || scalar.isInteger(0) ||
                              scalar.getIntOrFloatBitWidth() > 64))
      return llvm::formatv("'{0}' is not a number of 1 to 64 bits", scalar);
  }
  if (!isa<gpu::PrintfOp>(op))
    return {};
  Result<Format> format = getFormat(op);
  if (!format)
    return format.error();
  // As in C, operands that are left over are ignored.
  if (format->fields.size() > op->getNumOperands())
    return llvm::formatv("the format has no operand for its field '{0}'",
                         format->fields[op->getNumOperands()].str());
  for (auto [field, type] : llvm::zip(format->fields, op->getOperandTypes()))
    if (field.isFloat() != isa<FloatType>(type))
      return llvm::formatv("the field '{0}' cannot print a value of type "
                           "'{1}'; use '{2}'",
                           field.str(), type, field.isFloat() ? "%d" : "%g");
  return {};
}

/// Returns the bits of an integer or an index as a signless integer.
static Value getSignless(ElementBuilder &b, Value value,
                         unsigned indexBitwidth) {
  Type type = value.getType();
  if (type.isIndex())
    return b.createOrFold<arith::IndexCastOp>(b.getIntegerType(indexBitwidth),
                                              value);
  // No op of `arith` takes a type with a sign.
  SmallVector<Value, 1> cast;
  b.createOrFold<UnrealizedConversionCastOp>(
      cast, b.getIntegerType(type.getIntOrFloatBitWidth()), value);
  return cast.front();
}

/// Extends or truncates an integer to `bits`.
static Value resize(ElementBuilder &b, Value value, unsigned bits,
                    bool isSigned) {
  unsigned width = value.getType().getIntOrFloatBitWidth();
  Type type = b.getIntegerType(bits);
  if (bits == width)
    return value;
  if (bits < width)
    return arith::TruncIOp::create(b, type, value);
  // A true i1 prints as 1, and not as -1.
  if (isSigned && width > 1)
    return arith::ExtSIOp::create(b, type, value);
  return arith::ExtUIOp::create(b, type, value);
}

Printout tospirv::buildPrintout(OpBuilder &builder, Operation *op,
                                const spirv::TargetEnv *targetEnv) {
  ElementBuilder b(op->getLoc(), builder);
  Printout printout{*getFormat(op), {}};
  SmallVector<Value> scalars;
  for (Value operand : op->getOperands())
    scalars.append(b.split(operand));

  for (auto [field, scalar] : llvm::zip(printout.format.fields, scalars)) {
    Value value = scalar;
    Type type = value.getType();
    if (!field.isFloat()) {
      if (field.isSigned() && type.isUnsignedInteger())
        field.letter = 'u';
      value = getSignless(b, value, targetEnv ? getIndexBitwidth(op) : 64);
      unsigned width = value.getType().getIntOrFloatBitWidth();
      if (field.letter == 'c' || field.bits < 32)
        width = std::min(width, field.letter == 'c' ? 8 : field.bits);
      value = resize(b, resize(b, value, width, /*isSigned=*/false),
                     width > 32 ? 64 : 32, field.isSigned());
    } else if (!type.isF32() && !type.isF64()) {
      value = arith::ExtFOp::create(b, b.getF32Type(), value);
    }
    field.bits = value.getType().getIntOrFloatBitWidth();
    printout.values.push_back(value);
  }
  return printout;
}

//===----------------------------------------------------------------------===//
// Vulkan's debug printf
//===----------------------------------------------------------------------===//

bool tospirv::hasDebugPrintf(const spirv::TargetEnv &targetEnv) {
  return targetEnv.allows(spirv::Capability::Shader) &&
         (targetEnv.allows(spirv::Extension::SPV_KHR_non_semantic_info) ||
          targetEnv.getVersion() >= spirv::Version::V_1_6);
}

bool tospirv::suitsDebugPrintf(const Format &format) {
  return llvm::none_of(format.fields, [](const FormatField &field) {
    return field.letter == 'c';
  });
}

static void createDebugPrintf(ElementBuilder &b, const Format &format,
                              ArrayRef<Value> values) {
  std::string text = format.str();
  SmallVector<InstructionOperand> operands = {StringId{text}};
  llvm::append_range(operands, values);
  createInstruction(
      b, b.getLoc(),
      {.name = "DebugPrintf",
       .set = "NonSemantic.DebugPrintf",
       .opcode = 1,
       .operands = operands,
       .extensions = {spirv::Extension::SPV_KHR_non_semantic_info}});
}

/// Prints a printout whose fields the tools all take, in as few instructions as
/// they allow.
static void createInstructions(ElementBuilder &b, const Printout &printout) {
  ArrayRef<Value> values = printout.values;
  Format part;
  size_t room = kMaxTextPerInstruction;
  auto flush = [&] {
    createDebugPrintf(b, part, values.take_front(part.fields.size()));
    values = values.drop_front(part.fields.size());
    part = {};
    room = kMaxTextPerInstruction;
  };
  for (auto [index, bytes] : llvm::enumerate(printout.format.texts)) {
    // A string of SPIR-V must be UTF-8.
    std::string unicode =
        llvm::json::isUTF8(bytes) ? bytes : llvm::json::fixUTF8(bytes);
    StringRef text = unicode;
    bool hasField = index < printout.format.fields.size();
    if ((!part.fields.empty() && text.starts_with('l')) ||
        (part.fields.size() == kMaxValuesPerInstruction && hasField))
      flush();
    while (text.size() > room) {
      // A character that the limit cuts in two goes to the next instruction.
      size_t size = room;
      llvm::json::isUTF8(text.take_front(room), &size);
      part.append(text.take_front(size));
      text = text.drop_front(size);
      flush();
    }
    part.append(text);
    room -= text.size();
    if (hasField)
      part.append(printout.format.fields[index]);
  }
  flush();
}

/// Returns the i32 or f32 that is made from the 64-bit `value`, and whether the
/// two are equal.
static std::pair<Value, Value> narrow(ElementBuilder &b, Value value,
                                      bool isSigned) {
  if (value.getType().isInteger()) {
    Value low = resize(b, value, 32, isSigned);
    return {low, arith::CmpIOp::create(b, arith::CmpIPredicate::eq, value,
                                       resize(b, low, 64, isSigned))};
  }
  Value single = arith::TruncFOp::create(b, b.getF32Type(), value);
  return {single, arith::CmpFOp::create(
                      b, arith::CmpFPredicate::UEQ, value,
                      arith::ExtFOp::create(b, value.getType(), single))};
}

/// Returns `printout` with fields that show all the bits of each i64: those of
/// the tools if the target has the type, and otherwise its halves in
/// hexadecimal.
static Printout widenFields(ElementBuilder &b, const Printout &printout,
                            bool hasInt64) {
  Printout wide;
  for (auto [text, field, value] : llvm::zip(
           printout.format.texts, printout.format.fields, printout.values)) {
    wide.format.append(text);
    bool isHexadecimal = field.letter == 'x' || field.letter == 'X';
    if (!value.getType().isInteger(64)) {
      wide.format.append(field);
      wide.values.push_back(value);
    } else if (hasInt64 && field.letter != 'o') {
      wide.format.append({field.isSigned() ? 'd'
                          : isHexadecimal  ? 'x'
                                           : 'u',
                          64});
      wide.values.push_back(value);
    } else {
      wide.format.append(isHexadecimal ? "" : "0x");
      Value high = arith::ShRUIOp::create(
          b, value, arith::ConstantIntOp::create(b, 32, /*width=*/64));
      for (Value half : {high, value}) {
        wide.format.append({'x', 32, "08"});
        wide.values.push_back(resize(b, half, 32, /*isSigned=*/false));
      }
    }
  }
  wide.format.append(printout.format.texts.back());
  return wide;
}

void tospirv::buildDebugPrintf(OpBuilder &builder, Location loc,
                               Printout printout,
                               const spirv::TargetEnv &targetEnv) {
  ElementBuilder b(loc, builder);
  // The same with values of 32 bits, and whether all are equal to the
  // originals. That is null if none has 64 bits.
  Printout small = printout;
  Value fits;
  for (auto [field, value, smallField, smallValue] :
       llvm::zip_equal(printout.format.fields, printout.values,
                       small.format.fields, small.values)) {
    if (field.bits == 32)
      continue;
    smallField.bits = 32;
    // The tools tell a double by its type.
    if (field.isFloat())
      field.bits = 32;
    if (field.isFloat() && !isNativeScalar(value.getType(), targetEnv)) {
      smallValue = value = arith::TruncFOp::create(b, b.getF32Type(), value);
      continue;
    }
    Value isSame;
    std::tie(smallValue, isSame) = narrow(b, value, field.isSigned());
    fits = fits ? arith::AndIOp::create(b, fits, isSame) : isSame;
  }
  if (!fits)
    return createInstructions(b, printout);

  // Only fields of 32 bits print as the program asks on every target and in
  // every tool. Most values are small, so decide when the shader runs.
  auto branch = scf::IfOp::create(b, fits, /*withElseRegion=*/true);
  b.setInsertionPoint(branch.thenYield());
  createInstructions(b, small);
  b.setInsertionPoint(branch.elseYield());
  createInstructions(
      b, widenFields(b, printout, isNativeScalar(b.getI64Type(), targetEnv)));
}

//===----------------------------------------------------------------------===//
// Either kind of target
//===----------------------------------------------------------------------===//

std::string tospirv::explainNoPrint(Operation *op,
                                    const spirv::TargetEnv &targetEnv) {
  if (std::string cause = explainBadPrint(op); !cause.empty())
    return cause;
  if (!targetEnv.allows(spirv::Capability::Shader))
    return explainNoOpenCLPrintf(op, targetEnv);
  if (!hasDebugPrintf(targetEnv))
    return "a shader prints through debug printf, which needs the extension "
           "SPV_KHR_non_semantic_info or SPIR-V 1.6; remove the op, or add "
           "the extension to spirv.target_env";
  if (isPrint(op) && !suitsDebugPrintf(*getFormat(op)))
    return "debug printf has no field '%c'; use '%d'";
  return {};
}

void tospirv::buildPrint(OpBuilder &builder, Location loc, Printout printout,
                         const spirv::TargetEnv &targetEnv) {
  if (targetEnv.allows(spirv::Capability::Shader))
    buildDebugPrintf(builder, loc, std::move(printout), targetEnv);
  else
    buildOpenCLPrintf(builder, loc, std::move(printout), targetEnv);
}

namespace {
struct ExpandPrint final : RewritePattern {
  ExpandPrint(StringRef name, const spirv::TargetEnv &targetEnv)
      : RewritePattern(name, /*benefit=*/1, targetEnv.getContext()),
        targetEnv(targetEnv) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    if (!explainNoPrint(op, targetEnv).empty())
      return failure();
    buildPrint(rewriter, op->getLoc(), buildPrintout(rewriter, op, &targetEnv),
               targetEnv);
    rewriter.eraseOp(op);
    return success();
  }

  const spirv::TargetEnv &targetEnv;
};
} // namespace

void tospirv::addPrintExpansion(StringRef name,
                                const spirv::TargetEnv &targetEnv,
                                RewritePatternSet &patterns) {
  patterns.add<ExpandPrint>(name, targetEnv);
}
