//===- StandIns.cpp - Serialize what upstream's serializer cannot ---------===//
//
// Upstream's serializer has no hook for an op that it does not know, and does
// not tell which id it gave to a value. So it is given a *stand-in* for each
// such op: a call, since that can have any operands and any result. The first
// argument is a *tag*, a specialization constant whose value says which op the
// call stands for.
//
//   %n = "spirv.tospirv.Instruction"(%buffer) {name = "OpArrayLength", ...}
//
// is serialized as
//
//   %tag = OpSpecConstant %uint 0
//   %n = OpFunctionCall %uint %undefined %tag %buffer
//
// The call has all the ids that the real instruction needs. One pass over the
// binary then drops the tags, and rewrites the calls:
//
//   %n = OpArrayLength %uint %buffer 0
//
//===----------------------------------------------------------------------===//

#include "Finish/StandIns.h"

#include "ConvertToSPIRV/Instruction.h"
#include "mlir/Target/SPIRV/SPIRVBinaryUtils.h"
#include "mlir/Target/SPIRV/Serialization.h"

using namespace mlir;
using namespace mlir::tospirv;
using spirv::Opcode;

/// The callee of each stand-in, and the start of the name of each tag. It has a
/// zero, which ends a string in a binary, so no usable symbol has this name.
constexpr StringLiteral kStandInName =
    StringLiteral::withInnerNUL("tospirv.stand_in\0");

/// The word of the header that holds the first unused id.
constexpr size_t kBoundWord = 3;

namespace {

/// An instruction in the module. Its `Value`s may have been erased, and only
/// mark where ids go.
struct Original {
  Instruction instruction;
  Location loc;
};

/// An instruction in a binary.
struct Encoded {
  Opcode opcode;
  ArrayRef<uint32_t> operands;
};

using Words = SmallVector<uint32_t, 0>;

/// Turns the stand-ins of a binary into the instructions that they stand for.
class BinaryRewriter {
public:
  BinaryRewriter(ArrayRef<uint32_t> binary, ArrayRef<Original> originals);

  FailureOr<Words> rewrite(const SymbolNames &symbolNames);

private:
  /// Returns the id of the import or the string with `text`, which is added to
  /// `section` if it is new.
  uint32_t getOrAdd(Opcode opcode, StringRef text,
                    llvm::StringMap<uint32_t> &ids, Words &section);
  LogicalResult rewriteCall(ArrayRef<uint32_t> call, const Original &original);

  ArrayRef<Original> originals;
  ArrayRef<uint32_t> header;
  SmallVector<Encoded, 0> input;
  uint32_t nextId;
  /// For the id of each tag, its index in `originals`.
  DenseMap<uint32_t, uint32_t> tags;
  llvm::StringMap<uint32_t> setIds, stringIds;
  /// The output, in the order that the specification demands. `capabilities`
  /// includes extensions, `modes` the memory model and the entry points, and
  /// `rest` all from the decorations on.
  Words capabilities, imports, modes, strings, names, rest;
};

} // namespace

static void append(Words &section, Opcode opcode, ArrayRef<uint32_t> operands) {
  section.push_back(spirv::getPrefixedOpcode(operands.size() + 1, opcode));
  llvm::append_range(section, operands);
}

/// Appends an instruction whose operands are an id and a string.
static void appendText(Words &section, Opcode opcode, uint32_t id,
                       StringRef text) {
  SmallVector<uint32_t> operands = {id};
  spirv::encodeStringLiteralInto(operands, text);
  append(section, opcode, operands);
}

/// Returns the string that follows the first operand of `encoded`.
static StringRef getText(const Encoded &encoded) {
  unsigned index = 1;
  return spirv::decodeStringLiteral(encoded.operands, index);
}

BinaryRewriter::BinaryRewriter(ArrayRef<uint32_t> binary,
                               ArrayRef<Original> originals)
    : originals(originals), header(binary.take_front(spirv::kHeaderWordCount)),
      nextId(header[kBoundWord]) {
  for (binary = binary.drop_front(header.size()); !binary.empty();) {
    uint32_t size = binary.front() >> 16;
    input.push_back({static_cast<Opcode>(binary.front() & 0xffff),
                     binary.slice(1, size - 1)});
    binary = binary.drop_front(size);
  }
  // The tags are the first specialization constants, in order.
  for (const Encoded &encoded : input)
    if (encoded.opcode == Opcode::OpSpecConstant &&
        tags.size() != originals.size())
      tags[encoded.operands[1]] = encoded.operands[2];
}

uint32_t BinaryRewriter::getOrAdd(Opcode opcode, StringRef text,
                                  llvm::StringMap<uint32_t> &ids,
                                  Words &section) {
  auto [entry, isNew] = ids.try_emplace(text, nextId);
  if (isNew)
    appendText(section, opcode, nextId++, text);
  return entry->second;
}

LogicalResult BinaryRewriter::rewriteCall(ArrayRef<uint32_t> call,
                                          const Original &original) {
  // A call's operands are its type, its result, the callee, the tag and the
  // other arguments.
  const Instruction &instruction = original.instruction;
  bool isExtended = !instruction.set.empty();
  SmallVector<uint32_t> operands;
  if (isExtended || instruction.resultType)
    llvm::append_range(operands, call.take_front(2));
  if (isExtended)
    operands.append(
        {getOrAdd(Opcode::OpExtInstImport, instruction.set, setIds, imports),
         instruction.opcode});

  ArrayRef<uint32_t> ids = call.drop_front(4);
  size_t longestString = instruction.set.size();
  for (const InstructionOperand &operand : instruction.operands) {
    if (const auto *word = std::get_if<LiteralWord>(&operand)) {
      operands.push_back(word->value);
    } else if (const auto *literal = std::get_if<LiteralString>(&operand)) {
      spirv::encodeStringLiteralInto(operands, literal->text);
    } else if (const auto *string = std::get_if<StringId>(&operand)) {
      longestString = std::max(longestString, string->text.size());
      operands.push_back(
          getOrAdd(Opcode::OpString, string->text, stringIds, strings));
    } else {
      operands.push_back(ids.consume_front());
    }
  }
  // Upstream silently cuts a string of that many words short.
  if (std::max(operands.size(), longestString / 4 + 1) >=
      spirv::kMaxLiteralWordCount)
    return emitError(original.loc)
           << "the operands of '" << instruction.name << "' exceed the "
           << spirv::kMaxLiteralWordCount
           << " words that an instruction can hold";
  Opcode opcode =
      isExtended ? Opcode::OpExtInst : static_cast<Opcode>(instruction.opcode);
  append(opcode == Opcode::OpName ? names : rest, opcode, operands);
  return success();
}

FailureOr<Words> BinaryRewriter::rewrite(const SymbolNames &symbolNames) {
  for (const Encoded &encoded : input) {
    ArrayRef<uint32_t> operands = encoded.operands;
    Words *section = &rest;
    switch (encoded.opcode) {
    case Opcode::OpCapability:
    case Opcode::OpExtension:
      section = &capabilities;
      break;
    case Opcode::OpExtInstImport:
      setIds[getText(encoded)] = operands[0];
      section = &imports;
      break;
    case Opcode::OpMemoryModel:
    case Opcode::OpEntryPoint:
    case Opcode::OpExecutionMode:
      section = &modes;
      break;
    case Opcode::OpName:
      if (tags.contains(operands[0]))
        continue;
      if (StringRef name = symbolNames.lookup(getText(encoded));
          !name.empty()) {
        appendText(names, Opcode::OpName, operands[0], name);
        continue;
      }
      section = &names;
      break;
    case Opcode::OpSpecConstant:
      if (tags.contains(operands[1]))
        continue;
      break;
    case Opcode::OpFunctionCall:
      if (operands.size() < 4 || !tags.contains(operands[3]))
        break;
      if (failed(rewriteCall(operands, originals[tags.at(operands[3])])))
        return failure();
      continue;
    default:
      break;
    }
    append(*section, encoded.opcode, operands);
  }

  Words output(header);
  output[kBoundWord] = nextId;
  for (const Words *section :
       {&capabilities, &imports, &modes, &strings, &names, &rest})
    output.append(*section);
  return output;
}

/// Replaces each instruction of `module` by a stand-in.
static FailureOr<SmallVector<Original, 0>>
insertStandIns(spirv::ModuleOp module) {
  SmallVector<Operation *> ops;
  module->walk([&](Operation *op) {
    if (isInstruction(op))
      ops.push_back(op);
  });

  SmallVector<Original, 0> originals;
  auto tagBuilder = OpBuilder::atBlockBegin(module.getBody());
  for (auto [index, op] : llvm::enumerate(ops)) {
    Location loc = op->getLoc();
    FailureOr<Instruction> instruction = readInstruction(op);
    if (failed(instruction))
      return failure();
    if (!op->getParentOfType<spirv::FuncOp>() || !op->getNextNode())
      return emitError(loc)
             << "'" << op->getName()
             << "' must be in a function, and cannot end a block";
    originals.push_back({*std::move(instruction), loc});

    auto tag = spirv::SpecConstantOp::create(
        tagBuilder, loc, tagBuilder.getStringAttr(kStandInName + Twine(index)),
        tagBuilder.getI32IntegerAttr(static_cast<int32_t>(index)));
    OpBuilder builder(op);
    SmallVector<Value> arguments = {spirv::ReferenceOfOp::create(
        builder, loc, builder.getI32Type(), tag.getSymName())};
    llvm::append_range(arguments, op->getOperands());
    op->replaceAllUsesWith(spirv::FunctionCallOp::create(
        builder, loc, op->getResultTypes(), arguments,
        builder.getNamedAttr(
            "callee",
            FlatSymbolRefAttr::get(module.getContext(), kStandInName))));
    op->erase();
  }
  return originals;
}

LogicalResult tospirv::serializeWithStandIns(spirv::ModuleOp module,
                                             const SymbolNames &names,
                                             SmallVectorImpl<uint32_t> &words) {
  FailureOr<SmallVector<Original, 0>> originals = insertStandIns(module);
  Words binary;
  if (failed(originals) || failed(spirv::serialize(module, binary)))
    return failure();
  FailureOr<Words> rewritten =
      BinaryRewriter(binary, *originals).rewrite(names);
  if (failed(rewritten))
    return failure();
  words = *std::move(rewritten);
  return success();
}
