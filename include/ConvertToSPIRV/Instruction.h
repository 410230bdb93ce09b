//===- Instruction.h - Instructions that the dialect lacks ------*- C++ -*-===//
//
// MLIR's `spirv` dialect has an op for only a part of SPIR-V, and a
// `spirv.module` may hold no ops of other dialects. But the dialect does accept
// unregistered ops of its own namespace. One such op stands for any instruction
// in the body of a function, and its attributes say which:
//
//   %n = "spirv.tospirv.Instruction"(%buffer) {
//          name = "OpArrayLength", opcode = 68 : i32, pure,
//          operands = [unit, 0 : i32], needs = #spirv.vce<v1.0, [Shader], []>}
//        : (!spirv.ptr<...>) -> i32
//
// So every MLIR tool can read and write the module. This project's serializer
// writes the real instruction, and upstream's refuses the op.
//
// To use this header, link to ConvertToSPIRV::Interface. docs/instructions.md
// has the details.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_INSTRUCTION_H
#define CONVERTTOSPIRV_INSTRUCTION_H

#include "mlir/Dialect/SPIRV/IR/SPIRVAttributes.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVEnums.h"
#include "mlir/IR/Builders.h"

#include <variant>

namespace mlir::tospirv {

/// The opcode of the instruction that gives the length of a buffer. It takes a
/// pointer to the buffer, but touches none of its bytes.
inline constexpr uint32_t kOpArrayLength = 68;

/// An operand of one word: a number, or the value of an enumeration.
struct LiteralWord {
  uint32_t value;
};

/// An operand whose text is part of the instruction.
struct LiteralString {
  StringRef text;
};

/// An operand that is the id of an OpString with this text. An instruction of a
/// `NonSemantic` set can take text only in this way.
struct StringId {
  StringRef text;
};

/// A `Value` becomes its id.
using InstructionOperand =
    std::variant<Value, LiteralWord, LiteralString, StringId>;

/// Describes an instruction as its specification does.
struct Instruction {
  /// For readers of the IR and of errors, such as "OpArrayLength" or "exp2".
  StringRef name = {};
  /// An extended instruction set, such as "OpenCL.std", or empty for the core.
  StringRef set = {};
  /// The opcode, or the number of the instruction in `set`.
  uint32_t opcode = 0;
  /// Null if there is no result, or if that of an extended instruction is void.
  Type resultType = {};
  /// The operands after the result. For an extended instruction, they are those
  /// after its number.
  SmallVector<InstructionOperand> operands = {};
  /// Whether it may be erased when its result is unused. It is never moved or
  /// merged with another, so one that reads memory counts as pure too.
  bool isPure = false;
  /// What the target must have: this version, and all of these capabilities and
  /// extensions. Those of the types of values are added to them.
  spirv::Version version = spirv::Version::V_1_0;
  SmallVector<spirv::Capability, 2> capabilities = {};
  SmallVector<spirv::Extension, 2> extensions = {};
};

/// Creates the op that stands for `instruction`. In the Convert phase it is
/// legal only if the target has what it needs, like any other SPIR-V op.
Operation *createInstruction(OpBuilder &builder, Location loc,
                             const Instruction &instruction);

/// Whether `op` is of the kind that `createInstruction` makes.
bool isInstruction(Operation *op);

/// Whether `op` is of that kind, and is marked as pure.
bool isPureInstruction(Operation *op);

/// Whether `op` is of that kind, and has `opcode` in no extended set.
bool isCoreInstruction(Operation *op, uint32_t opcode);

/// Returns what `op` needs of a target, or null if it is not of that kind.
spirv::VerCapExtAttr getInstructionNeeds(Operation *op);

/// The inverse of `createInstruction`. No verifier checks an unregistered op,
/// so this does, and emits an error if `op` is malformed.
FailureOr<Instruction> readInstruction(Operation *op);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_INSTRUCTION_H
