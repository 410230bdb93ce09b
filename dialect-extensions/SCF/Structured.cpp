//===- Structured.cpp - Loops and selections ------------------------------===//
//
// Converts `scf` ops to SPIR-V's *constructs*: a `spirv.mlir.selection` or a
// `spirv.mlir.loop`, whose region has a header block and ends in a merge block.
//
// Upstream passes results out of a construct through variables, and leaves
// those unwritten when a loop runs zero times. Here values travel as block
// arguments and results of the construct, which are serialized as OpPhi:
//
//   %r = spirv.mlir.selection -> f32 {
//     spirv.BranchConditional %condition, ^then, ^else
//   ^then:
//     spirv.Branch ^merge(%a)
//   ^else:
//     spirv.Branch ^merge(%b)
//   ^merge(%result: f32):
//     spirv.mlir.merge %result
//   }
//
// Each pattern also replaces the terminators of its op's regions, so no state
// has to be shared with a pattern for `scf.yield`.
//
//===----------------------------------------------------------------------===//

#include "Patterns.h"

#include "ConvertToSPIRV/SCF/SCFToSPIRV.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

using namespace mlir;

/// Whether all that `op` computes before its test is a pure function of the
/// values that it carries.
static bool hasPureTest(scf::WhileOp op) {
  return llvm::all_of(op.getBeforeBody()->without_terminator(),
                      [](Operation &inner) {
                        return inner.getNumRegions() == 0 && isPure(&inner);
                      });
}

namespace {

/// Fills the region of a `spirv.mlir.loop` or `spirv.mlir.selection`.
class ConstructBuilder {
public:
  ConstructBuilder(ConversionPatternRewriter &rewriter, Operation *construct)
      : rewriter(rewriter), loc(construct->getLoc()),
        region(construct->getRegion(0)) {}

  /// Appends a block and moves the insertion point into it.
  Block *addBlock(TypeRange types = {}) {
    return rewriter.createBlock(&region, region.end(), types,
                                SmallVector<Location>(types.size(), loc));
  }

  /// Moves the ops of `source` into `block`, with `arguments` for its block
  /// arguments, and sets the insertion point after them. Erases the terminator,
  /// and returns its converted operands in `yielded`.
  LogicalResult fill(Block *block, Region &source, ValueRange arguments,
                     SmallVectorImpl<Value> &yielded) {
    rewriter.setInsertionPointToEnd(block);
    if (source.empty())
      return success();
    Operation *terminator = source.front().getTerminator();
    rewriter.mergeBlocks(&source.front(), block, arguments);
    if (failed(rewriter.getRemappedValues(terminator->getOperands(), yielded)))
      return failure();
    rewriter.eraseOp(terminator);
    rewriter.setInsertionPointToEnd(block);
    return success();
  }

  void branch(Block *from, Block *to, ValueRange operands = {}) {
    rewriter.setInsertionPointToEnd(from);
    spirv::BranchOp::create(rewriter, loc, to, operands);
  }

  /// `operands` are for `otherwise`.
  void branchIf(Block *from, Value condition, Block *then, Block *otherwise,
                ValueRange operands = {}) {
    rewriter.setInsertionPointToEnd(from);
    spirv::BranchConditionalOp::create(rewriter, loc, condition, then,
                                       ValueRange(), otherwise, operands);
  }

  /// Ends `block` with the `results` of the construct.
  void finish(Block *block, ValueRange results) {
    rewriter.setInsertionPointToEnd(block);
    spirv::MergeOp::create(rewriter, loc, results);
  }

  /// Appends a block for each of `arms`, and the block where they merge.
  /// Returns the block to branch to for each arm, which for an empty arm is the
  /// merge block.
  FailureOr<SmallVector<Block *>> addArms(ArrayRef<Region *> arms) {
    SmallVector<Block *> blocks;
    for (Region *arm : arms)
      blocks.push_back(arm->empty() ? nullptr : addBlock());
    Block *merge = addBlock(region.getParentOp()->getResultTypes());
    finish(merge, merge->getArguments());
    for (auto [arm, block] : llvm::zip_equal(arms, blocks)) {
      SmallVector<Value> yielded;
      if (!block) {
        block = merge;
        continue;
      }
      if (failed(fill(block, *arm, {}, yielded)))
        return failure();
      branch(block, merge, yielded);
    }
    return blocks;
  }

private:
  ConversionPatternRewriter &rewriter;
  Location loc;
  Region &region;
};

struct ConvertIf final : OpConversionPattern<scf::IfOp> {
  using Base::Base;

  LogicalResult
  matchAndRewrite(scf::IfOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    SmallVector<Type> types;
    if (failed(getTypeConverter()->convertTypes(op.getResultTypes(), types)))
      return failure();
    auto selection = spirv::SelectionOp::create(rewriter, op.getLoc(), types,
                                                spirv::SelectionControl::None);
    ConstructBuilder builder(rewriter, selection);
    Block *header = builder.addBlock();
    auto arms = builder.addArms({&op.getThenRegion(), &op.getElseRegion()});
    if (failed(arms))
      return failure();
    builder.branchIf(header, adaptor.getCondition(), arms->front(),
                     arms->back());
    rewriter.replaceOp(op, selection);
    return success();
  }
};

struct ConvertIndexSwitch final : OpConversionPattern<scf::IndexSwitchOp> {
  using Base::Base;

  /// MLIR's serializer writes one word for each case, also for a selector of
  /// 64 bits. So this replaces each of `literals` by its position, and returns
  /// the i32 position of the one that equals `selector`, or else their count.
  static Value numberCases(OpBuilder &builder, Location loc, Value selector,
                           MutableArrayRef<APInt> literals) {
    ImplicitLocOpBuilder b(loc, builder);
    auto getConstant = [&](const APInt &value) -> Value {
      Type type = b.getIntegerType(value.getBitWidth());
      return spirv::ConstantOp::create(b, type, b.getIntegerAttr(type, value));
    };
    Value found = getConstant(APInt(32, literals.size()));
    for (auto [position, literal] : llvm::enumerate(literals)) {
      Value matches =
          spirv::IEqualOp::create(b, selector, getConstant(literal));
      literal = APInt(32, position);
      found = spirv::SelectOp::create(b, matches, getConstant(literal), found);
    }
    return found;
  }

  LogicalResult
  matchAndRewrite(scf::IndexSwitchOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    SmallVector<Type> types;
    if (failed(getTypeConverter()->convertTypes(op.getResultTypes(), types)))
      return failure();

    // A case stands for its low bits if it fits the width of an index, signed
    // or unsigned, as a constant does. No index can equal any other case.
    unsigned width = adaptor.getArg().getType().getIntOrFloatBitWidth();
    if (width == 32 && tospirv::findAmbiguousCase(op))
      return failure();
    SmallVector<APInt> literals;
    SmallVector<Region *> regions;
    for (auto [value, region] : llvm::zip(op.getCases(), op.getCaseRegions())) {
      if (!llvm::isIntN(width, value) && !llvm::isUIntN(width, value))
        continue;
      literals.emplace_back(width, value, /*isSigned=*/value < 0);
      regions.push_back(&region);
    }
    regions.push_back(&op.getDefaultRegion());

    Value selector = adaptor.getArg();
    if (width == 64)
      selector = numberCases(rewriter, op.getLoc(), selector, literals);

    auto selection = spirv::SelectionOp::create(rewriter, op.getLoc(), types,
                                                spirv::SelectionControl::None);
    ConstructBuilder builder(rewriter, selection);
    Block *header = builder.addBlock();
    FailureOr<SmallVector<Block *>> arms = builder.addArms(regions);
    if (failed(arms))
      return failure();
    Block *otherwise = arms->pop_back_val();
    rewriter.setInsertionPointToEnd(header);
    spirv::SwitchOp::create(rewriter, op.getLoc(), selector, otherwise,
                            ValueRange(), literals, *arms,
                            SmallVector<ValueRange>(arms->size()));
    rewriter.replaceOp(op, selection);
    return success();
  }
};

// In all loops the values for the next iteration first become arguments of the
// latch, which is SPIR-V's continue block, and go to the header from there.
// MLIR's serializer fails on a header argument that is given the result of a
// nested construct directly.
//
// SwiftShader runs a loop until the last lane of a subgroup has left it. For
// the lanes that left earlier it keeps the header's arguments, but computes all
// else again, with zero for each load. So code after the loop may use only
// those arguments, and pure functions of them. An OpPhi at the only exit is no
// help, since the driver folds it away.

/// Converts `scf.for` to these blocks:
///
///   entry:             branch header(lower, inits)
///   header(i, values): if (i < upper) branch body, else merge
///   body:              ...; branch latch(yielded)
///   latch(next):       branch header(i + step, next)
///   merge:             the results are `values`
///
/// With `kTestsLastAttrName`, these differ:
///
///   header(i, values): branch body
///   body:              ...; if (i + step < upper) branch again, else merge
///   again:             branch latch(yielded)
///   merge:             the results are `yielded`
struct ConvertFor final : OpConversionPattern<scf::ForOp> {
  using Base::Base;

  LogicalResult
  matchAndRewrite(scf::ForOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    Location loc = op.getLoc();
    SmallVector<Value> initial = {adaptor.getLowerBound()};
    llvm::append_range(initial, adaptor.getInitArgs());
    TypeRange types = adaptor.getInitArgs().getTypes();
    bool testsLast = op->hasAttr(tospirv::kTestsLastAttrName);
    auto isInRange = [&](Block *block, Value counter) -> Value {
      rewriter.setInsertionPointToEnd(block);
      Value upper = adaptor.getUpperBound();
      if (op.getUnsignedCmp())
        return spirv::ULessThanOp::create(rewriter, loc, counter, upper);
      return spirv::SLessThanOp::create(rewriter, loc, counter, upper);
    };

    auto loop = spirv::LoopOp::create(rewriter, loc, types,
                                      op->hasAttr(tospirv::kDontUnrollAttrName)
                                          ? spirv::LoopControl::DontUnroll
                                          : spirv::LoopControl::None);
    ConstructBuilder builder(rewriter, loop);
    Block *entry = builder.addBlock();
    Block *header = builder.addBlock(ValueRange(initial).getTypes());
    Block *body = builder.addBlock();
    Block *again = testsLast ? builder.addBlock() : nullptr;
    Block *latch = builder.addBlock(types);
    Block *merge = builder.addBlock();

    SmallVector<Value> yielded;
    if (failed(builder.fill(body, op.getRegion(), header->getArguments(),
                            yielded)))
      return failure();
    Value counter = header->getArgument(0);
    rewriter.setInsertionPointToEnd(testsLast ? body : latch);
    SmallVector<Value> next = {
        spirv::IAddOp::create(rewriter, loc, counter, adaptor.getStep())};
    llvm::append_range(next, latch->getArguments());

    builder.branch(entry, header, initial);
    if (testsLast) {
      builder.branch(header, body);
      builder.branchIf(body, isInRange(body, next.front()), again, merge);
      builder.branch(again, latch, yielded);
      builder.finish(merge, yielded);
    } else {
      builder.branchIf(header, isInRange(header, counter), body, merge);
      builder.branch(body, latch, yielded);
      builder.finish(merge, header->getArguments().drop_front());
    }
    builder.branch(latch, header, next);
    rewriter.replaceOp(op, loop);
    return success();
  }
};

/// Converts an `scf.while` that has a pure test to these blocks:
///
///   entry:          branch header(inits)
///   header(values): branch before
///   before:         ...; if (condition) branch after, else merge
///   after:          ...; branch latch(yielded)
///   latch(next):    branch header(next)
///   merge:          the results are what `scf.condition` forwards
struct ConvertPureWhile final : OpConversionPattern<scf::WhileOp> {
  using Base::Base;

  LogicalResult
  matchAndRewrite(scf::WhileOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    SmallVector<Type> types;
    if (!hasPureTest(op) ||
        failed(getTypeConverter()->convertTypes(op.getResultTypes(), types)))
      return failure();
    auto loop = spirv::LoopOp::create(rewriter, op.getLoc(), types,
                                      spirv::LoopControl::None);
    ConstructBuilder builder(rewriter, loop);
    Block *entry = builder.addBlock();
    // The "before" region gets a block of its own, since an op in it may become
    // a nested construct, and a header may not contain one.
    Block *header = builder.addBlock(adaptor.getInits().getTypes());
    Block *before = builder.addBlock();
    Block *after = builder.addBlock();
    Block *latch = builder.addBlock(adaptor.getInits().getTypes());
    Block *merge = builder.addBlock();

    SmallVector<Value> tested, yielded;
    if (failed(builder.fill(before, op.getBefore(), header->getArguments(),
                            tested)))
      return failure();
    ValueRange forwarded = ValueRange(tested).drop_front();
    if (failed(builder.fill(after, op.getAfter(), forwarded, yielded)))
      return failure();
    builder.branch(entry, header, adaptor.getInits());
    builder.branch(header, before);
    builder.branchIf(before, tested.front(), after, merge);
    builder.branch(after, latch, yielded);
    builder.branch(latch, header, latch->getArguments());
    builder.finish(merge, forwarded);
    rewriter.replaceOp(op, loop);
    return success();
  }
};

/// Converts any other `scf.while` to a loop that is left from its header. Those
/// results that the "before" region computes are *kept* in arguments there:
///
///   entry:                      branch header(inits, true, undefined)
///   header(values, goOn, kept): if (goOn) branch before, else merge
///   before:                     ...; if (condition) branch after,
///                               else latch(values, false, computed)
///   after:                      ...; branch latch(yielded, true, computed)
///   latch(next):                branch header(next)
///   merge:                      the results are `kept`, or from outside
struct ConvertWhile final : OpConversionPattern<scf::WhileOp> {
  using Base::Base;

  LogicalResult
  matchAndRewrite(scf::WhileOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    SmallVector<Type> types;
    if (hasPureTest(op) ||
        failed(getTypeConverter()->convertTypes(op.getResultTypes(), types)))
      return failure();
    Location loc = op.getLoc();
    size_t numValues = op.getInits().size();
    SmallVector<Value> initial = adaptor.getInits();
    initial.push_back(
        spirv::ConstantOp::getOne(rewriter.getI1Type(), loc, rewriter));
    SmallVector<size_t> keptResults;
    for (auto [number, value] :
         llvm::enumerate(op.getConditionOp().getArgs())) {
      if (value.getDefiningOp() &&
          value.getParentBlock() == op.getBeforeBody()) {
        keptResults.push_back(number);
        initial.push_back(spirv::UndefOp::create(rewriter, loc, types[number]));
      }
    }

    auto loop =
        spirv::LoopOp::create(rewriter, loc, types, spirv::LoopControl::None);
    ConstructBuilder builder(rewriter, loop);
    Block *entry = builder.addBlock();
    Block *header = builder.addBlock(ValueRange(initial).getTypes());
    Block *before = builder.addBlock();
    Block *after = builder.addBlock();
    Block *latch = builder.addBlock(header->getArgumentTypes());
    Block *merge = builder.addBlock();

    ValueRange values = header->getArguments().take_front(numValues);
    SmallVector<Value> tested, yielded;
    if (failed(builder.fill(before, op.getBefore(), values, tested)))
      return failure();
    SmallVector<Value> results(llvm::drop_begin(tested));
    if (failed(builder.fill(after, op.getAfter(), results, yielded)))
      return failure();
    SmallVector<Value> added = {tested.front()};
    for (size_t number : keptResults) {
      Value kept = header->getArgument(numValues + added.size());
      added.push_back(std::exchange(results[number], kept));
    }
    auto withAdded = [&](ValueRange next) {
      SmallVector<Value> all = next;
      all.append(added);
      return all;
    };
    builder.branch(entry, header, initial);
    builder.branchIf(header, header->getArgument(numValues), before, merge);
    builder.branchIf(before, tested.front(), after, latch, withAdded(values));
    builder.branch(after, latch, withAdded(yielded));
    builder.branch(latch, header, latch->getArguments());
    builder.finish(merge, results);
    rewriter.replaceOp(op, loop);
    return success();
  }
};

} // namespace

std::optional<int64_t> tospirv::findAmbiguousCase(scf::IndexSwitchOp op) {
  for (int64_t value : op.getCases())
    if (value > INT32_MAX && value <= UINT32_MAX &&
        llvm::is_contained(op.getCases(), static_cast<int32_t>(value)))
      return value;
  return std::nullopt;
}

void tospirv::populateStructuredControlFlowPatterns(
    const TypeConverter &typeConverter, RewritePatternSet &patterns) {
  patterns.add<ConvertIf, ConvertIndexSwitch, ConvertFor, ConvertPureWhile,
               ConvertWhile>(typeConverter, patterns.getContext());
}
