//===- LowerFaults.cpp - From marks of faults to assertions ---------------===//
//
// A *fault* is a read out of bounds, a division by zero or the like. It is an
// error only if the program uses its value, so earlier passes just mark that
// value with a `tospirv.checked` (see IR/Faults.h). This file turns the marks
// into code that tracks faulty values at run time.
//
// Each value that a fault can reach gets a *code*: an i32 that is 0 while the
// value is sound, and otherwise stands for an error message. A vector may have
// one code for each element. An op passes the largest code of its operands on
// to its results, and a select that of the operand which it chooses:
//
//   %v = tospirv.checked %x, %ok, "..."    %v.code = select %ok, 0, 1
//   %w = arith.select %c, %v, %zero        %w.code = select %c, %v.code, 0
//   memref.store %w, %m[%i]                consumes %w.code
//
// An op that cannot pass a code on, such as that store, *consumes* it. The host
// asserts then and there that the code is none of the messages'. A kernel keeps
// the largest code that it has consumed, and has those assertions at its end.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Rewrites/LowerFaults.h"

#include "Compiler/Analysis/Ranges.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Dialect.h"
#include "Compiler/IR/Faults.h"
#include "Compiler/IR/Views.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/SparseBitVector.h"

using namespace mlir;
using namespace mlir::tospirv;
using Predicate = arith::CmpIPredicate;

static bool onlyReads(Operation *op) {
  std::optional<SmallVector<MemoryEffects::EffectInstance>> effects =
      getEffectsRecursively(op);
  return effects && llvm::all_of(*effects, [](const auto &effect) {
           return isa<MemoryEffects::Read>(effect.getEffect());
         });
}

/// Whether `op` can pass the codes of its operands on to its results: it writes
/// nothing, and its results are not arrays, which have no codes. Ops of the gpu
/// dialect cannot, because they may hand an operand to another invocation.
static bool passesFaultsOn(Operation *op) {
  return op->getNumResults() > 0 &&
         llvm::none_of(op->getResultTypes(),
                       llvm::IsaPred<TensorType, MemRefType>) &&
         !isa_and_present<gpu::GPUDialect>(op->getDialect()) && onlyReads(op);
}

namespace {
/// Lowers the marks of one kernel or host function. It first finds the values
/// that each fault can reach, so that no other value pays for a code, and then
/// builds the codes in one walk.
class FaultLowering {
public:
  explicit FaultLowering(Operation *root)
      : root(root), builder(root->getLoc(), root->getContext()) {}

  void run();

private:
  using Messages = llvm::SparseBitVector<>;

  void findFlows();
  void spread(unsigned message, SmallVector<Value> worklist);

  Value getConstant(Type like, unsigned code);
  Value getCode(Value value, Type like);
  Value reshape(Value code, Type like);
  Value worst(Value lhs, Value rhs);
  Value isSound(Value code);
  Value buildCodeOfLogic(Operation *op);
  void passOn(Operation *op);
  void buildAssertion(Value code, unsigned message);
  void consume(Operation *op, ArrayRef<Value> values);
  void contain(Operation *op);
  Value buildVariable(Type like);
  SmallVector<Value> getOrigin(Value variable);
  Value load(Value variable, Type like);
  void store(Value code, Value variable);
  void receive(ValueRange carried);
  void lowerBlock(Block &block);

  Operation *root;
  ImplicitLocOpBuilder builder;
  /// The number of each message, in the order of the program. Message n has the
  /// code `size() - n`, so that the largest code is that of the first cause.
  llvm::MapVector<StringAttr, unsigned> messages;
  /// For each value that a fault can reach, the messages that it may carry.
  DenseMap<Value, Messages> reached;
  /// The arguments and results that control flow gives each operand to.
  RegionBranchSuccessorMapping flows;
  /// The ops that a fault can reach and that pass it on.
  DenseSet<Operation *> transparent;
  /// The code of each value in `reached`, once it has been built.
  DenseMap<Value, Value> codes;
  /// For each value in `reached` that control flow carries, a variable that
  /// holds its code. This saves adding operands and results to the loops and
  /// branches.
  DenseMap<Value, Value> variables;
  /// In a kernel, the variable for the largest code that has been consumed.
  Value consumed;
  /// The codes that each block has consumed already.
  DenseSet<std::pair<Value, Block *>> reported;
};
} // namespace

/// Finds where control flow takes each of its operands. Only a kernel has
/// variables to carry the codes along. On the host `flows` stays empty, so a
/// yield consumes the codes of its operands.
void FaultLowering::findFlows() {
  if (isa<gpu::LaunchOp>(root))
    root->walk([&](RegionBranchOpInterface op) {
      if (isa<scf::ExecuteRegionOp, scf::ForOp, scf::IfOp, scf::IndexSwitchOp,
              scf::WhileOp>(op))
        op.getSuccessorOperandInputMapping(flows);
    });
}

/// Adds `message` to `reached` for the values in `worklist`, and for all that
/// they can pass a fault on to.
void FaultLowering::spread(unsigned message, SmallVector<Value> worklist) {
  while (!worklist.empty()) {
    Value value = worklist.pop_back_val();
    if (!reached[value].test_and_set(message))
      continue;
    for (OpOperand &use : value.getUses()) {
      Operation *user = use.getOwner();
      if (isSealed(user->getParentOp()))
        continue;
      if (auto flow = flows.find(&use); flow != flows.end()) {
        llvm::append_range(worklist, flow->second);
      } else if (transparent.contains(user) || passesFaultsOn(user)) {
        transparent.insert(user);
        llvm::append_range(worklist, user->getResults());
      }
    }
  }
}

//===----------------------------------------------------------------------===//
// Codes
//===----------------------------------------------------------------------===//

/// Returns the type of a code for each element of `like`.
static Type getCodeType(Type like) {
  Type i32 = IntegerType::get(like.getContext(), 32);
  auto vector = dyn_cast<VectorType>(like);
  return vector ? vector.clone(i32) : i32;
}

Value FaultLowering::getConstant(Type like, unsigned code) {
  return buildInteger(builder, builder.getLoc(), getCodeType(like), code);
}

/// Gives `code` the shape of `like`. If the shapes differ, every element gets
/// the largest of the codes.
Value FaultLowering::reshape(Value code, Type like) {
  Type type = getCodeType(like);
  if (code.getType() == type)
    return code;
  if (auto vector = dyn_cast<VectorType>(code.getType()))
    code = vector::ReductionOp::create(
        builder, vector::CombiningKind::MAXUI,
        vector::ShapeCastOp::create(
            builder,
            VectorType::get(vector.getNumElements(), builder.getI32Type()),
            code));
  return isa<VectorType>(type)
             ? vector::BroadcastOp::create(builder, type, code)
             : code;
}

Value FaultLowering::getCode(Value value, Type like) {
  Value code = codes.lookup(value);
  return code ? reshape(code, like) : getConstant(like, 0);
}

/// Returns the larger of two codes. `lhs` may be null.
Value FaultLowering::worst(Value lhs, Value rhs) {
  if (!lhs || matchPattern(lhs, m_Zero()))
    return rhs;
  return builder.createOrFold<arith::MaxUIOp>(lhs, rhs);
}

Value FaultLowering::isSound(Value code) {
  return arith::CmpIOp::create(builder, Predicate::eq, code,
                               getConstant(code.getType(), 0));
}

/// Returns the code for an `and` or an `or` of booleans. A sound false decides
/// an `and`, which then discards a fault of its other operand, as is needed for
/// `i < n && x[i] != 0`. A sound true decides an `or` in the same way.
Value FaultLowering::buildCodeOfLogic(Operation *op) {
  Type type = op->getResult(0).getType();
  Value zero = getConstant(type, 0);
  Value code =
      worst(getCode(op->getOperand(0), type), getCode(op->getOperand(1), type));
  for (Value operand : op->getOperands()) {
    Value unlessDecided =
        isa<arith::AndIOp>(op)
            ? arith::SelectOp::create(builder, operand, code, zero)
            : arith::SelectOp::create(builder, operand, zero, code);
    code =
        codes.contains(operand)
            ? arith::SelectOp::create(builder, isSound(getCode(operand, type)),
                                      unlessDecided, code)
            : unlessDecided;
  }
  return code;
}

/// Builds the codes of the results of `op` from those of its operands.
void FaultLowering::passOn(Operation *op) {
  Type type = op->getResult(0).getType();
  // A fault in any operand in `whole` taints all results. `own` has the code
  // that each result has apart from that, or null.
  SmallVector<Value> whole;
  SmallVector<Value> own = llvm::map_to_vector(
      op->getResults(), [&](Value result) { return codes.lookup(result); });
  if (auto select = dyn_cast<arith::SelectOp>(op)) {
    whole = {select.getCondition()};
    own[0] = arith::SelectOp::create(builder, select.getCondition(),
                                     getCode(select.getTrueValue(), type),
                                     getCode(select.getFalseValue(), type));
  } else if (isLogic(op)) {
    own[0] = buildCodeOfLogic(op);
  } else if (isVectorMovement(op)) {
    // The same op moves the codes as it moves the elements.
    SmallVector<Value> operands;
    for (OpOperand &operand : op->getOpOperands()) {
      Value value = operand.get();
      if (isVectorPosition(operand))
        whole.push_back(value);
      operands.push_back(
          isVectorPosition(operand) ? value : getCode(value, value.getType()));
    }
    own =
        clone(builder, op,
              llvm::map_to_vector(op->getResultTypes(), getCodeType), operands)
            ->getResults();
  } else {
    for (OpOperand &operand : op->getOpOperands())
      if (!flows.contains(&operand))
        whole.push_back(operand.get());
  }
  if (auto checked = dyn_cast<CheckedOp>(op))
    own[0] = arith::SelectOp::create(
        builder, checked.getCondition(), getConstant(type, 0),
        getConstant(type, messages.size() -
                              messages.lookup(checked.getMessageAttr())));

  bool isByElement = op->hasTrait<OpTrait::Elementwise>() || isa<CheckedOp>(op);
  for (auto [result, code] : llvm::zip_equal(op->getResults(), own)) {
    if (code)
      code = reshape(code, result.getType());
    for (Value operand : whole)
      if (Value theirs = codes.lookup(operand))
        code = worst(code, reshape(isByElement
                                       ? theirs
                                       : reshape(theirs, builder.getI32Type()),
                                   result.getType()));
    if (code)
      codes[result] = code;
  }
}

void FaultLowering::buildAssertion(Value code, unsigned message) {
  cf::AssertOp::create(
      builder,
      arith::CmpIOp::create(
          builder, Predicate::ne, code,
          getConstant(code.getType(), messages.size() - message)),
      messages.begin()[message].first);
}

/// Reports the faults of `values`, which `op` uses: at once on the host, and by
/// way of `consumed` in a kernel.
void FaultLowering::consume(Operation *op, ArrayRef<Value> values) {
  Type i32 = builder.getI32Type();
  for (Value value : values) {
    if (!reported.insert({codes.at(value), op->getBlock()}).second)
      continue;
    Value code = getCode(value, i32);
    if (consumed)
      store(worst(load(consumed, i32), code), consumed);
    else
      for (unsigned message : reached.at(value))
        buildAssertion(code, message);
  }
}

/// A kernel runs on after a fault, so a faulty value must not steer `op`. If it
/// would, this skips the loop or the memory access, takes the condition of a
/// branch as false, and lets the program's own assertion pass, so that the
/// fault is the error that is reported.
void FaultLowering::contain(Operation *op) {
  ValueRange steering;
  // The first three operands of a loop are its bounds and its step.
  if (isa<scf::ForOp>(op))
    steering = op->getOperands().take_front(3);
  else if (isa<cf::AssertOp, scf::ConditionOp, scf::IfOp>(op))
    steering = op->getOperands().take_front();
  else if (std::optional<ElementAccess> access = getElementAccess(op))
    steering = access->indices.getAsOperandRange();
  Value code;
  for (Value value : steering)
    if (codes.contains(value))
      code = worst(code, getCode(value, builder.getI32Type()));
  if (!code)
    return;
  auto replaceIfFaulty = [&](unsigned operand, Value harmless) {
    Value own = op->getOperand(operand);
    op->setOperand(operand, arith::SelectOp::create(builder, isSound(code), own,
                                                    harmless));
    if (Value kept = codes.lookup(own))
      codes[op->getOperand(operand)] = kept;
  };
  if (auto loop = dyn_cast<scf::ForOp>(op))
    replaceIfFaulty(/*operand=*/1, loop.getLowerBound());
  else if (!getElementAccess(op))
    replaceIfFaulty(/*operand=*/0,
                    arith::ConstantIntOp::create(builder, isa<cf::AssertOp>(op),
                                                 /*width=*/1));
  else
    runOnlyIf(op, isSound(code));
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

/// Returns a new variable of the invocation, for codes of `like`.
Value FaultLowering::buildVariable(Type like) {
  auto vector = dyn_cast<VectorType>(like);
  auto atStart = OpBuilder::atBlockBegin(&root->getRegion(0).front());
  return memref::AllocaOp::create(
      atStart, root->getLoc(),
      MemRefType::get(vector ? vector.getShape() : ArrayRef<int64_t>(),
                      builder.getI32Type()));
}

SmallVector<Value> FaultLowering::getOrigin(Value variable) {
  return SmallVector<Value>(cast<MemRefType>(variable.getType()).getRank(),
                            arith::ConstantIndexOp::create(builder, 0));
}

Value FaultLowering::load(Value variable, Type like) {
  if (isa<VectorType>(like))
    return vector::LoadOp::create(builder, getCodeType(like), variable,
                                  getOrigin(variable));
  return memref::LoadOp::create(builder, variable, ValueRange());
}

void FaultLowering::store(Value code, Value variable) {
  if (isa<VectorType>(code.getType()))
    vector::StoreOp::create(builder, code, variable, getOrigin(variable));
  else
    memref::StoreOp::create(builder, code, variable, ValueRange());
}

/// Loads the codes of block arguments or results that control flow has carried.
void FaultLowering::receive(ValueRange carried) {
  for (Value value : carried)
    if (Value variable = variables.lookup(value))
      codes[value] = load(variable, value.getType());
}

void FaultLowering::lowerBlock(Block &block) {
  SmallVector<Operation *> ops =
      llvm::to_vector(llvm::make_pointer_range(block));
  builder.setInsertionPointToStart(&block);
  receive(block.getArguments());
  for (Operation *op : ops) {
    builder.setInsertionPoint(op);
    builder.setLoc(op->getLoc());
    // Hand over the codes of the operands that control flow carries, and
    // collect the other operands that have one.
    SmallVector<Value> faulty;
    for (OpOperand &operand : op->getOpOperands()) {
      auto flow = flows.find(&operand);
      if (flow == flows.end()) {
        if (codes.contains(operand.get()))
          faulty.push_back(operand.get());
        continue;
      }
      for (Value carried : flow->second) {
        if (!reached.contains(carried))
          continue;
        Value &variable = variables[carried];
        if (!variable)
          variable = buildVariable(carried.getType());
        store(getCode(operand.get(), carried.getType()), variable);
      }
    }
    // A sealed op must have no effects in its regions, so it answers for the
    // values that they capture.
    if (isSealed(op))
      visitUsedValuesDefinedAbove(op->getRegions(), [&](OpOperand *use) {
        if (codes.contains(use->get()))
          faulty.push_back(use->get());
      });
    bool passesOn = transparent.contains(op) || isa<CheckedOp>(op);
    if (!passesOn)
      consume(op, faulty);
    if (consumed && (!passesOn || isa<scf::ForOp>(op)))
      contain(op);

    if (!isSealed(op))
      for (Region &region : op->getRegions())
        for (Block &inner : region)
          lowerBlock(inner);
    builder.setInsertionPointAfter(op);
    receive(op->getResults());
    if (passesOn)
      passOn(op);
  }
}

void FaultLowering::run() {
  SmallVector<CheckedOp> marks;
  DenseMap<StringAttr, SmallVector<Value>> marked;
  root->walk([&](CheckedOp op) {
    marks.push_back(op);
    messages.try_emplace(op.getMessageAttr(), messages.size());
    marked[op.getMessageAttr()].push_back(op);
  });
  if (marks.empty())
    return;
  findFlows();
  for (auto [message, number] : messages)
    spread(number, marked[message]);
  Type i32 = builder.getI32Type();
  if (isa<gpu::LaunchOp>(root)) {
    consumed = buildVariable(i32);
    builder.setInsertionPointAfterValue(consumed);
    store(getConstant(i32, 0), consumed);
  }
  for (Block &block : root->getRegion(0)) {
    lowerBlock(block);
    if (!isa<gpu::TerminatorOp>(block.back()))
      continue;
    builder.setInsertionPoint(&block.back());
    Value code = load(consumed, i32);
    for (unsigned message : llvm::make_second_range(messages))
      buildAssertion(code, message);
  }
  for (CheckedOp op : marks)
    IRRewriter(op).replaceOp(op, op.getValue());
  eraseDeadOps(root);
}

void tospirv::lowerFaults(Operation *root) { FaultLowering(root).run(); }
