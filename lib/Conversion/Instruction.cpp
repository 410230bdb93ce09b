//===- Instruction.cpp - Instructions that the dialect lacks --------------===//

#include "ConvertToSPIRV/Instruction.h"

#include "mlir/IR/Operation.h"

using namespace mlir;
using namespace mlir::tospirv;

constexpr StringLiteral kOpName = "spirv.tospirv.Instruction";
constexpr StringLiteral kNameAttrName = "name";
constexpr StringLiteral kSetAttrName = "set";
constexpr StringLiteral kOpcodeAttrName = "opcode";
constexpr StringLiteral kOperandsAttrName = "operands";
constexpr StringLiteral kPureAttrName = "pure";
constexpr StringLiteral kNeedsAttrName = "needs";
/// A `StringId` is written `{string = "text"}`.
constexpr StringLiteral kStringIdKey = "string";

static Attribute getWordAttr(Builder &builder, uint32_t word) {
  return builder.getI32IntegerAttr(static_cast<int32_t>(word));
}

/// Returns the entry of the attribute `operands` that stands for `operand`.
static Attribute getOperandAttr(Builder &builder,
                                const InstructionOperand &operand) {
  if (const auto *word = std::get_if<LiteralWord>(&operand))
    return getWordAttr(builder, word->value);
  if (const auto *string = std::get_if<LiteralString>(&operand))
    return builder.getStringAttr(string->text);
  if (const auto *string = std::get_if<StringId>(&operand))
    return builder.getDictionaryAttr(builder.getNamedAttr(
        kStringIdKey, builder.getStringAttr(string->text)));
  return builder.getUnitAttr();
}

Operation *tospirv::createInstruction(OpBuilder &builder, Location loc,
                                      const Instruction &instruction) {
  OperationState state(loc, kOpName);
  if (instruction.resultType)
    state.addTypes(instruction.resultType);
  SmallVector<Attribute> operands;
  for (const InstructionOperand &operand : instruction.operands) {
    operands.push_back(getOperandAttr(builder, operand));
    if (const auto *value = std::get_if<Value>(&operand))
      state.addOperands(*value);
  }
  state.addAttribute(kNameAttrName, builder.getStringAttr(instruction.name));
  state.addAttribute(kOpcodeAttrName, getWordAttr(builder, instruction.opcode));
  if (!instruction.set.empty())
    state.addAttribute(kSetAttrName, builder.getStringAttr(instruction.set));
  if (operands.size() != state.operands.size())
    state.addAttribute(kOperandsAttrName, builder.getArrayAttr(operands));
  if (instruction.isPure)
    state.addAttribute(kPureAttrName, builder.getUnitAttr());
  state.addAttribute(
      kNeedsAttrName,
      spirv::VerCapExtAttr::get(instruction.version, instruction.capabilities,
                                instruction.extensions, builder.getContext()));
  return builder.create(state);
}

bool tospirv::isInstruction(Operation *op) {
  return !op->isRegistered() && op->getName().getStringRef() == kOpName;
}

bool tospirv::isPureInstruction(Operation *op) {
  return isInstruction(op) && op->hasAttrOfType<UnitAttr>(kPureAttrName);
}

spirv::VerCapExtAttr tospirv::getInstructionNeeds(Operation *op) {
  return isInstruction(op)
             ? op->getAttrOfType<spirv::VerCapExtAttr>(kNeedsAttrName)
             : nullptr;
}

static std::optional<uint32_t> readWord(Attribute attr) {
  auto integer = dyn_cast_or_null<IntegerAttr>(attr);
  if (!integer || !integer.getValue().isIntN(32))
    return std::nullopt;
  return static_cast<uint32_t>(integer.getValue().getZExtValue());
}

bool tospirv::isCoreInstruction(Operation *op, uint32_t opcode) {
  return isInstruction(op) && !op->hasAttr(kSetAttrName) &&
         readWord(op->getAttr(kOpcodeAttrName)) == opcode;
}

/// In a binary, a string ends at its first zero.
static std::optional<StringRef> readText(Attribute attr) {
  auto string = dyn_cast_or_null<StringAttr>(attr);
  if (!string || string.getValue().contains('\0'))
    return std::nullopt;
  return string.getValue();
}

/// Reads the attribute `operands`, in which each `unit` is the next of
/// `values`.
static bool readOperands(Attribute attr, ValueRange values,
                         SmallVectorImpl<InstructionOperand> &operands) {
  auto list = dyn_cast<ArrayAttr>(attr);
  if (!list || static_cast<size_t>(llvm::count_if(
                   list, llvm::IsaPred<UnitAttr>)) != values.size())
    return false;
  auto nextValue = values.begin();
  for (Attribute entry : list) {
    auto dictionary = dyn_cast<DictionaryAttr>(entry);
    if (isa<UnitAttr>(entry))
      operands.emplace_back(*nextValue++);
    else if (std::optional<uint32_t> word = readWord(entry))
      operands.emplace_back(LiteralWord{*word});
    else if (std::optional<StringRef> text = readText(entry))
      operands.emplace_back(LiteralString{*text});
    else if (std::optional<StringRef> string =
                 readText(dictionary ? dictionary.get(kStringIdKey) : nullptr))
      operands.emplace_back(StringId{*string});
    else
      return false;
  }
  return true;
}

/// Reads one attribute of `op` into `instruction`. Returns whether it is valid.
static bool readAttribute(Operation *op, StringRef name, Attribute attr,
                          Instruction &instruction) {
  if (name == kNameAttrName || name == kSetAttrName) {
    std::optional<StringRef> text = readText(attr);
    (name == kNameAttrName ? instruction.name : instruction.set) =
        text.value_or("");
    return text && (name == kNameAttrName || !text->empty());
  }
  if (name == kOpcodeAttrName) {
    // A core opcode shares its word with the length of the instruction.
    std::optional<uint32_t> opcode = readWord(attr);
    instruction.opcode = opcode.value_or(0);
    return opcode && (op->hasAttr(kSetAttrName) || llvm::isUInt<16>(*opcode));
  }
  if (name == kOperandsAttrName)
    return readOperands(attr, op->getOperands(), instruction.operands);
  if (name == kPureAttrName) {
    instruction.isPure = true;
    return isa<UnitAttr>(attr);
  }
  auto needs = dyn_cast<spirv::VerCapExtAttr>(attr);
  if (name != kNeedsAttrName || !needs)
    return false;
  instruction.version = needs.getVersion();
  llvm::append_range(instruction.capabilities, needs.getCapabilities());
  llvm::append_range(instruction.extensions, needs.getExtensions());
  return true;
}

FailureOr<Instruction> tospirv::readInstruction(Operation *op) {
  assert(isInstruction(op) && "expected an instruction");
  if (op->getNumResults() > 1 || op->getNumRegions() != 0 ||
      op->getNumSuccessors() != 0 || !op->hasAttr(kOpcodeAttrName))
    return emitError(op->getLoc())
           << "'" << kOpName
           << "' must have an opcode, at most one result, and no regions or "
              "successors";
  Instruction instruction;
  for (NamedAttribute attr : op->getAttrs())
    if (!readAttribute(op, attr.getName(), attr.getValue(), instruction))
      return emitError(op->getLoc())
             << "'" << kOpName << "' has an invalid attribute "
             << attr.getName();
  if (!op->hasAttr(kOperandsAttrName))
    llvm::append_range(instruction.operands, op->getOperands());
  if (op->getNumResults() != 0)
    instruction.resultType = op->getResult(0).getType();
  return instruction;
}
