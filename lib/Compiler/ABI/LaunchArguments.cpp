//===- LaunchArguments.cpp - The host's side of a kernel's ABI ------------===//

#include "Compiler/ABI/LaunchArguments.h"

#include "Bundle/Manifest.h"
#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Checks.h"
#include "Compiler/IR/Types.h"
#include "ConvertToSPIRV/IndexArithmetic.h"

using namespace mlir;
using namespace mlir::tospirv;
using Buffer = ArgumentPlan::Buffer;
using Word = ArgumentPlan::Word;

Value tospirv::buildByteSize(OpBuilder &builder, Location loc, Value array) {
  IndexArithmetic math(builder, loc);
  return math.mul(math.product(ShapeResolver().getSizes(array)),
                  math.constant(getStorageSize(getElementTypeOrSelf(array))));
}

static Window getWindow(OpBuilder &builder, Location loc, const Buffer &buffer,
                        ValueRange arguments, const Windows &windows) {
  if (buffer.isWindowed)
    return windows.at(buffer.argument);
  return {IndexArithmetic(builder, loc).constant(0),
          buildByteSize(builder, loc, arguments[buffer.argument])};
}

/// Returns where each shared buffer starts in the array that holds them all,
/// followed by the size of that array.
static SmallVector<Value> layOutShared(OpBuilder &builder, Location loc,
                                       const ArgumentPlan &plan,
                                       ValueRange arguments,
                                       const Windows &windows) {
  IndexArithmetic math(builder, loc);
  Value padding = math.constant(bundle::kBindingAlignment);
  SmallVector<Value> offsets = {math.constant(0)};
  for (const Buffer &buffer : plan.sharedBuffers) {
    Value length = getWindow(builder, loc, buffer, arguments, windows).length;
    Value rounded = math.mul(math.ceilDiv(length, padding), padding);
    offsets.push_back(math.add(offsets.back(), math.max(rounded, padding)));
  }
  return offsets;
}

Value tospirv::buildArraysFit(OpBuilder &builder, Location loc,
                              const ArgumentPlan &plan, ValueRange arguments,
                              const TargetLimits &limits,
                              const Windows &windows) {
  IndexArithmetic math(builder, loc);
  auto isWithin = [&](Value bytes, Value limit) {
    return builder.createOrFold<arith::CmpIOp>(loc, arith::CmpIPredicate::ule,
                                               bytes, limit);
  };
  Value fits = arith::ConstantIntOp::create(builder, loc, 1, /*width=*/1);
  Value largest = layOutShared(builder, loc, plan, arguments, windows).back();
  for (const Buffer &buffer : plan.buffers) {
    Value length = getWindow(builder, loc, buffer, arguments, windows).length;
    if (buffer.pieces == 1 && !buffer.isWindowed)
      largest = math.max(length, largest);
    else
      fits = builder.createOrFold<arith::AndIOp>(
          loc,
          isWithin(length,
                   math.constant(buffer.pieces * getPieceBytes(limits))),
          fits);
  }

  // Most devices have a larger range than the target promises, so the schedule
  // asks the device. But a target with less than Vulkan's minimum exists only
  // to exercise fallbacks on small arrays, and its range is taken as it stands.
  int64_t range = limits.storageBufferRange;
  bool asksDevice = range >= TargetLimits().storageBufferRange &&
                    getConstantIntValue(largest).value_or(INT64_MAX) > range;
  return builder.createOrFold<arith::AndIOp>(
      loc,
      isWithin(largest, asksDevice ? BufferRangeOp::create(builder, loc)
                                   : math.constant(range)),
      fits);
}

/// Returns the words of `plan`. `shared` has the offsets of its shared
/// buffers.
static SmallVector<Value> buildWords(OpBuilder &builder, Location loc,
                                     const ArgumentPlan &plan,
                                     ValueRange arguments,
                                     ArrayRef<Value> shared) {
  return llvm::map_to_vector(plan.words, [&](Word word) -> Value {
    Value value = arguments[word.argument];
    if (word.kind != Word::Kind::High)
      return word.kind == Word::Kind::Low ? value : shared.consume_front();
    return arith::ShRSIOp::create(
        builder, loc, value, buildInteger(builder, loc, value.getType(), 32));
  });
}

void tospirv::buildLaunch(OpBuilder &builder, Location loc, KernelOp kernel,
                          const ArgumentPlan &plan, ValueRange workgroups,
                          ValueRange arguments, const Windows &windows) {
  SmallVector<Value> operands, windowStarts;
  for (const Buffer &buffer : plan.buffers) {
    operands.append(buffer.pieces, arguments[buffer.argument]);
    if (buffer.isWindowed)
      windowStarts.append(buffer.pieces, windows.at(buffer.argument).start);
  }

  // The shared buffers are copied into one array. A kernel may write only some
  // elements, so even outputs are copied in.
  SmallVector<Value> offsets =
      layOutShared(builder, loc, plan, arguments, windows);
  Value shared;
  if (!plan.sharedBuffers.empty()) {
    shared =
        buildAlloc(builder, loc,
                   MemRefType::get(ShapedType::kDynamic, builder.getI8Type()),
                   offsets.back());
    operands.push_back(shared);
  }
  SmallVector<Window> copied;
  for (auto [buffer, offset] : llvm::zip(plan.sharedBuffers, offsets)) {
    Window window = copied.emplace_back(
        getWindow(builder, loc, buffer, arguments, windows));
    CopyOp::create(builder, loc, arguments[buffer.argument], window.start,
                   shared, offset, window.length);
  }

  SmallVector<Value> words = buildWords(builder, loc, plan, arguments, offsets);
  if (auto spilled = ArrayRef(words).drop_front(plan.numPushed);
      !spilled.empty()) {
    for (Value word : spilled)
      if (word.getType().isIndex())
        buildIndexCheck(builder, loc, word);
    operands.push_back(WriteOp::create(
        builder, loc,
        RankedTensorType::get(std::ssize(spilled), builder.getI32Type()),
        spilled));
  }
  DispatchOp::create(builder, loc, kernel.getSymName(), workgroups, operands,
                     ArrayRef(words).take_front(plan.numPushed), windowStarts);

  for (auto [buffer, offset, window] :
       llvm::zip(plan.sharedBuffers, offsets, copied))
    if (buffer.write)
      CopyOp::create(builder, loc, shared, offset, arguments[buffer.argument],
                     window.start, window.length);
}
