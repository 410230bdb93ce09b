//===- Atomics.cpp - Atomic updates that have no instruction --------------===//

#include "Common/Atomics.h"

using namespace mlir;

Value tospirv::buildExchangeLoop(OpBuilder &builder, Location loc,
                                 Value pointer, spirv::Scope scope,
                                 spirv::MemorySemantics semantics,
                                 function_ref<Value(Block *, Value)> update) {
  constexpr auto kRelaxed = spirv::MemorySemantics::None;
  Type type = cast<spirv::PointerType>(pointer.getType()).getPointeeType();
  ImplicitLocOpBuilder b(loc, builder);
  // A plain load would race with the other invocations, and MLIR has no
  // OpAtomicLoad. An atomic `or` with zero reads the value and changes nothing.
  Value initial =
      spirv::AtomicOrOp::create(b, type, pointer, scope, kRelaxed,
                                spirv::ConstantOp::getZero(type, loc, b));
  auto loop = spirv::LoopOp::create(b, type, spirv::LoopControl::None);
  Region &region = loop.getBody();
  Block *entry = b.createBlock(&region);
  Block *header = b.createBlock(&region, region.end(), type, loc);
  Block *body = b.createBlock(&region, region.end());
  Block *latch = b.createBlock(&region, region.end());
  Block *merge = b.createBlock(&region, region.end());

  Value expected = header->getArgument(0);
  Value updated = update(body, expected);
  b.setInsertionPointToEnd(body);
  Value found = spirv::AtomicCompareExchangeOp::create(
      b, type, pointer, scope, semantics, kRelaxed, updated, expected);
  spirv::BranchConditionalOp::create(
      b, spirv::IEqualOp::create(b, found, expected), merge, ValueRange(),
      latch, ValueRange());

  b.setInsertionPointToEnd(entry);
  spirv::BranchOp::create(b, header, initial);
  b.setInsertionPointToEnd(header);
  spirv::BranchOp::create(b, body);
  b.setInsertionPointToEnd(latch);
  spirv::BranchOp::create(b, header, found);
  b.setInsertionPointToEnd(merge);
  // This equals `found`, which SwiftShader overwrites while other lanes go on.
  spirv::MergeOp::create(b, expected);
  return loop.getResult(0);
}
