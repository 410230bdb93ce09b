//===- DebugInfo.cpp - Names and source lines in a binary -----------------===//
//
// Upstream's serializer can write lines too. But it gives them all to one file,
// skips each location that inlining or fusion has wrapped, and demands an
// extension that OpLine does not need. So OpLine and OpName are added as
// instructions that the dialect lacks, to the copy that is serialized:
//
//   %0 = spirv.FAdd %a, %b loc("sum"("k.mlir":3:8))
//
// becomes
//
//   OpLine "k.mlir" 3 8
//   %0 = spirv.FAdd %a, %b
//   OpName %0 "sum"
//
//===----------------------------------------------------------------------===//

#include "Finish/DebugInfo.h"

#include "ConvertToSPIRV/Instruction.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace mlir::tospirv;

/// A name or a path is cut to this many bytes, so that it fits in an
/// instruction. Linux allows no longer path.
constexpr size_t kMaxTextSize = 4096;

/// Returns `bytes` as a binary can hold them: in UTF-8, and without a zero.
static StringRef getText(StringAttr bytes) {
  StringRef text = bytes.getValue().take_front(kMaxTextSize).split('\0').first;
  if (llvm::json::isUTF8(text))
    return text;
  return StringAttr::get(bytes.getContext(), llvm::json::fixUTF8(text));
}

StringRef tospirv::getDebugName(Location loc) {
  auto name = loc->findInstanceOf<NameLoc>();
  return name ? getText(name.getName()) : "";
}

static void addName(OpBuilder &builder, Value value) {
  if (StringRef name = getDebugName(value.getLoc()); !name.empty())
    createInstruction(builder, value.getLoc(),
                      {.name = "OpName",
                       .opcode = llvm::to_underlying(spirv::Opcode::OpName),
                       .operands = {value, LiteralString{name}}});
}

/// Says that what follows comes from `line`, or from no line if that is null.
static void addLine(OpBuilder &builder, Location loc, FileLineColRange line) {
  Instruction instruction = {.name = "OpNoLine",
                             .opcode =
                                 llvm::to_underlying(spirv::Opcode::OpNoLine)};
  if (line)
    instruction = {.name = "OpLine",
                   .opcode = llvm::to_underlying(spirv::Opcode::OpLine),
                   .operands = {StringId{getText(line.getFilename())},
                                LiteralWord{line.getStartLine()},
                                LiteralWord{line.getStartColumn()}}};
  createInstruction(builder, loc, instruction);
}

/// Whether `op` becomes no instruction at its place in the function.
static bool isElsewhere(Operation &op) {
  return op.hasTrait<OpTrait::ConstantLike>() ||
         isa<spirv::AddressOfOp, spirv::MergeOp, spirv::ReferenceOfOp,
             spirv::SpecConstantOperationOp, spirv::UndefOp, spirv::VariableOp>(
             op);
}

/// Whether the result of `op` is what the name in its location stands for. All
/// the ops that one op of the source has become share its location, and the
/// last of them gives its result.
static bool givesNamedValue(Operation &op) {
  if (isa<spirv::VariableOp>(op))
    return true;
  return op.getNumResults() == 1 && !isElsewhere(op) &&
         llvm::none_of(op.getUsers(), [&](Operation *user) {
           return user->getLoc() == op.getLoc();
         });
}

static void addToBlock(Block &block) {
  // A line holds until the end of a block of the binary. A loop or a selection
  // ends one, although it is a single op here.
  FileLineColRange current;
  for (Operation &op : llvm::make_early_inc_range(block)) {
    OpBuilder builder(&op);
    auto line = op.getLoc()->findInstanceOf<FileLineColRange>();
    if (isa<spirv::LoopOp, spirv::SelectionOp>(op)) {
      current = nullptr;
      for (Block &inner : op.getRegion(0))
        addToBlock(inner);
    } else if (line != current && !isElsewhere(op)) {
      addLine(builder, op.getLoc(), current = line);
    }
    builder.setInsertionPointAfter(&op);
    if (givesNamedValue(op))
      addName(builder, op.getResult(0));
  }
}

void tospirv::addDebugInstructions(spirv::ModuleOp module) {
  for (auto function : module.getOps<spirv::FuncOp>()) {
    if (function.isExternal())
      continue;
    for (Block &block : function)
      addToBlock(block);
    auto builder = OpBuilder::atBlockBegin(&function.front());
    for (Value argument : function.getArguments())
      addName(builder, argument);
  }
}

SymbolNames tospirv::getDebugNames(spirv::ModuleOp module) {
  SymbolNames names;
  for (auto function : module.getOps<spirv::FuncOp>())
    names[function.getName()] = getDebugName(function.getLoc());
  // A built-in or the block of push constants serves many values, and has the
  // location of just one.
  for (auto variable : module.getOps<spirv::GlobalVariableOp>())
    if (!variable.getBuiltIn() &&
        variable.storageClass() != spirv::StorageClass::PushConstant)
      names[variable.getSymName()] = getDebugName(variable.getLoc());
  return names;
}
