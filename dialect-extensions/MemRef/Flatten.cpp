//===- Flatten.cpp - Make each access name a variable ---------------------===//
//
// A logical pointer points to a whole variable: it cannot be offset, cast, or
// chosen at run time. This follows each variable through views and control flow
// to its accesses, and rewrites those to index the variable itself, as one
// dimension. With %m of type memref<4x8xf32>,
//
//   %row = memref.subview %m[%i, 0] [1, 8] [1, 1]
//   %x = memref.load %row[%j]
//
// becomes, with %m of type memref<32xf32>,
//
//   %start = arith.muli %i, %c8 : index
//   %index = arith.addi %start, %j : index
//   %x = memref.load %m[%index]
//
// A memref that control flow or a select chooses at run time is called a
// *merge*. It is replaced by its layout (see Layouts.h), and an access that may
// reach several variables branches on which.
//
// The phase runs until it changes nothing. Once a variable is flat, and its
// accesses are direct, a further run may give it wide elements (WideLayout.h).
//
//===----------------------------------------------------------------------===//

#include "ElementTypes.h"
#include "FlatTypes.h"
#include "InitialValues.h"
#include "Layouts.h"
#include "Phases.h"
#include "Repacking.h"

#include "ConvertToSPIRV/IndexBitwidth.h"
#include "IRUtils/HeldMemory.h"
#include "IRUtils/Rewriting.h"
#include "IRUtils/Sizes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVAttributes.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Iterators.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::tospirv;

namespace {

class Flattener {
public:
  Flattener(Operation *root, const spirv::TargetEnv &targetEnv)
      : root(root), targetEnv(targetEnv),
        indexBitwidth(getIndexBitwidth(root)) {}

  FailureOr<bool> run();

private:
  void collect(Operation *op);
  void collectGlobalUse(memref::GetGlobalOp use);
  LogicalResult trace(Value source, unsigned number);
  DenseSet<Value> findUnknownSizes() const;
  bool canRetype(const Variable &variable) const;
  LogicalResult answerQuery(Operation *query);
  SmallVector<Value> buildBranches(LayoutBuilder &b, const Access &access,
                                   const StridedView &layout,
                                   ArrayRef<Value> choices);
  LogicalResult rewriteAccess(Operation *access);
  LogicalResult dissolveMerges();
  void eraseDeadViews();
  void retype(Variable &variable);
  Variable &getVariable(Value source) { return variables[numbers.at(source)]; }

  Operation *root;
  const spirv::TargetEnv &targetEnv;
  unsigned indexBitwidth;
  SymbolTableCollection symbols;
  /// The position of a variable in this list is its number.
  SmallVector<Variable> variables;
  /// The number of the variable for each `memref.global`.
  DenseMap<Operation *, unsigned> globalNumbers;
  /// For each function and global, the `memref.get_global` that is kept.
  DenseMap<std::pair<Operation *, Operation *>, Value> globalUses;

  /// The number of the variable for each value in `Variable::values`.
  DenseMap<Value, unsigned> numbers;
  /// For each memref, the values of the variables that it may refer to.
  DenseMap<Value, SmallVector<Value, 1>> sources;
  /// For each value of a variable that gets a new type, a placeholder of that
  /// type. The rewritten accesses use it until `retype` changes the value
  /// itself.
  DenseMap<Value, Value> flatValues;
  /// For each operand that control flow or a select hands on, the results and
  /// block arguments that may receive it.
  RegionBranchSuccessorMapping forwarded;
  SetVector<Value> merges;
  /// The memref operands that flow into `merges`.
  SetVector<OpOperand *> mergeOperands;
  /// The accesses and the queries of shapes, in the order of the program.
  SmallVector<Operation *> users;
  /// The views, and the repeated uses of globals. They are erased once dead.
  SmallVector<Operation *> views;
  /// Whether any call passes a memref to a function that may have a body. If
  /// so, no signature may change.
  bool hasMemRefCalls = false;
  bool changed = false;
  Layouts layouts;
  Divisibility divisibility;
};

} // namespace

static bool isMemRef(Value value) {
  return isa<BaseMemRefType>(value.getType()) && !isHeldMemory(value.getType());
}

static void hoistToEntry(Operation *op) {
  if (auto function = op->getParentOfType<FunctionOpInterface>())
    op->moveBefore(&function.front(), function.front().begin());
}

/// Keeps one `memref.get_global` of a global in each function, and redirects
/// the users of the others to it. `trace` later moves it to the function's
/// entry, where it dominates them all.
void Flattener::collectGlobalUse(memref::GetGlobalOp use) {
  auto global =
      symbols.lookupNearestSymbolFrom<memref::GlobalOp>(use, use.getNameAttr());
  Operation *function = use->getParentOfType<FunctionOpInterface>();
  Value &first = globalUses[{function ? function : use, global}];
  if (first) {
    use.replaceAllUsesWith(first);
    views.push_back(use);
    return;
  }
  first = use;
  auto [number, isNew] = globalNumbers.try_emplace(global, variables.size());
  if (isNew)
    variables.push_back({.global = global, .type = global.getType()});
  variables[number->second].values.push_back(use);
  numbers[use] = number->second;
}

/// Sorts `op` into the accesses and queries, the views, and the merges. Any
/// other memref that it defines is a variable.
void Flattener::collect(Operation *op) {
  if (usesHeldMemory(op))
    return;
  if (Access::get(op))
    return users.push_back(op);
  if (auto use = dyn_cast<memref::GetGlobalOp>(op))
    return collectGlobalUse(use);
  if (isa<memref::DimOp, memref::RankOp, memref::ExtractStridedMetadataOp>(op))
    users.push_back(op);
  if (isView(op))
    return views.push_back(op);
  if (auto call = dyn_cast<CallOpInterface>(op);
      call && llvm::any_of(op->getOperands(), isMemRef)) {
    auto callee = dyn_cast_or_null<FunctionOpInterface>(
        call.resolveCallableInTable(&symbols));
    hasMemRefCalls |= !callee || !callee.isExternal();
  }

  SmallVector<Value> defined;
  llvm::copy_if(op->getResults(), std::back_inserter(defined), isMemRef);
  for (Region &region : op->getRegions())
    for (Block &block : region)
      llvm::copy_if(block.getArguments(), std::back_inserter(defined),
                    isMemRef);
  if (defined.empty())
    return;

  if (auto branch = dyn_cast<RegionBranchOpInterface>(op)) {
    branch.getSuccessorOperandInputMapping(forwarded);
    // Look only at the operands of `op` and of the ops directly in its regions,
    // which include the terminators. Nested control flow has its own turn.
    op->walk<WalkOrder::PreOrder>([&](Operation *inner) {
      for (OpOperand &operand : inner->getOpOperands())
        if (isMemRef(operand.get()) && forwarded.contains(&operand) &&
            (inner == op || inner->getNumRegions() == 0))
          mergeOperands.insert(&operand);
      return inner == op ? WalkResult::advance() : WalkResult::skip();
    });
    merges.insert_range(defined);
  } else if (isa<arith::SelectOp>(op)) {
    for (OpOperand &operand : op->getOpOperands().drop_front()) {
      forwarded[&operand].push_back(defined.front());
      mergeOperands.insert(&operand);
    }
    merges.insert_range(defined);
  } else {
    for (Value value : defined) {
      numbers[value] = variables.size();
      variables.push_back(
          {.values = {value}, .type = dyn_cast<MemRefType>(value.getType())});
    }
  }
}

/// Follows `source`, a value of the variable `number`, through views and
/// merges. Records the accesses that it reaches, and adds it to the `sources`
/// of each memref on the way.
LogicalResult Flattener::trace(Value source, unsigned number) {
  Variable &variable = variables[number];
  Operation *definition = source.getDefiningOp();
  SetVector<Value> reached;
  reached.insert(source);
  for (size_t next = 0; next != reached.size();) {
    Value value = reached[next++];
    sources[value].push_back(source);
    if (merges.contains(value)) {
      variable.isIndirect = true;
      if (!canRetype(variable) && !isa_and_nonnull<ub::PoisonOp>(definition))
        return emitConversionError(getOwner(value))
               << "it chooses at run time between memrefs that are neither "
                  "arguments, allocations nor globals; access them in its "
                  "branches";
      // A loop that carries a memref which it allocates itself would need new
      // memory in each iteration, but an allocation is a single variable.
      if (isa<BlockArgument>(value) &&
          isa_and_nonnull<memref::AllocOp, memref::AllocaOp>(definition) &&
          getOwner(value)->isAncestor(definition))
        return emitConversionError(definition)
               << "the allocation outlives its iteration of the loop, so it "
                  "needs a heap; allocate before the loop";
    }
    for (OpOperand &use : value.getUses()) {
      Operation *user = use.getOwner();
      if (std::optional<Access> access = Access::get(user);
          access && access->memref == &use) {
        variable.accesses.push_back(user);
        variable.isIndirect |= value != source;
      } else if (isView(user)) {
        reached.insert(user->getResult(0));
      } else if (auto inputs = forwarded.find(&use);
                 inputs != forwarded.end()) {
        reached.insert_range(inputs->second);
      } else if (!isa<memref::DimOp, memref::ExtractAlignedPointerAsIndexOp,
                      memref::RankOp>(user)) {
        variable.hasForeignUser = true;
      }
    }
  }
  // An access through a merge will name the variable directly. The definition
  // may not dominate that access, as when it is in one branch of an `scf.if`,
  // so it moves to the function's entry.
  if (variable.global ||
      (isa_and_nonnull<memref::AllocOp, memref::AllocaOp>(definition) &&
       variable.isIndirect && canRetype(variable)))
    hoistToEntry(definition);
  return success();
}

/// Returns the memrefs that may have a size which the shader cannot know. Those
/// are the variables of dynamic shape, and whatever inherits its sizes from
/// them. Other views, such as a subview, state their sizes as operands.
DenseSet<Value> Flattener::findUnknownSizes() const {
  SmallVector<Value> pending;
  for (const Variable &variable : variables)
    if (variable.type && !variable.type.hasStaticShape() &&
        !variable.values.front().getDefiningOp<ub::PoisonOp>())
      pending.append(variable.values);
  DenseSet<Value> found;
  while (!pending.empty()) {
    Value value = pending.pop_back_val();
    if (!found.insert(value).second)
      continue;
    for (OpOperand &use : value.getUses()) {
      if (isa<memref::CastOp, memref::CollapseShapeOp,
              memref::MemorySpaceCastOp, memref::TransposeOp>(use.getOwner()))
        pending.push_back(use.getOwner()->getResult(0));
      else if (auto inputs = forwarded.find(&use); inputs != forwarded.end())
        pending.append(inputs->second);
    }
  }
  return found;
}

/// Whether the type of `variable` may change. That takes an allocation, a
/// global, or an argument in the signature of a function. No caller is updated,
/// so arguments qualify only if no call passes a memref to a definition.
bool Flattener::canRetype(const Variable &variable) const {
  Value value = variable.values.front();
  if (!variable.type ||
      getStorageClass(variable.type) == spirv::StorageClass::Image)
    return false;
  if (auto argument = dyn_cast<BlockArgument>(value)) {
    auto function = dyn_cast<FunctionOpInterface>(getOwner(value));
    return function && !hasMemRefCalls && argument.getOwner()->isEntryBlock() &&
           argument.getArgNumber() < function.getNumArguments();
  }
  return isa<memref::AllocOp, memref::AllocaOp, memref::GetGlobalOp>(
      value.getDefiningOp());
}

/// Replaces the results of an op that asks for a rank, a size, a stride or an
/// offset by the numbers in the layout. It is an error if a result that is used
/// has no known answer.
LogicalResult Flattener::answerQuery(Operation *query) {
  Value memref = query->getOperand(0);
  const StridedView &layout = layouts.get(memref);
  LayoutBuilder b(query->getLoc(), query);
  SmallVector<OpFoldResult> answers;
  if (isa<memref::RankOp>(query)) {
    // Only an unranked variable leaves the rank open.
    if (llvm::all_of(sources[memref],
                     [&](Value source) { return getVariable(source).type; }))
      answers.push_back(b.getIndexAttr(std::ssize(layout.sizes)));
    else
      answers.emplace_back();
  } else if (auto dim = dyn_cast<memref::DimOp>(query)) {
    std::optional<int64_t> index = dim.getConstantIndex();
    if (index && *index >= 0 && *index < std::ssize(layout.sizes)) {
      answers.push_back(layout.sizes[*index]);
    } else if (layout.sizes.empty() ||
               llvm::is_contained(layout.sizes, OpFoldResult())) {
      answers.emplace_back();
    } else {
      // The dimension is chosen at run time, so select among the sizes.
      Value size = b.getValue(layout.sizes.front());
      for (int64_t each = 1; each < std::ssize(layout.sizes); ++each) {
        Value isEach =
            arith::CmpIOp::create(b, arith::CmpIPredicate::eq, dim.getIndex(),
                                  b.getValue(b.getIndexAttr(each)));
        size = arith::SelectOp::create(b, isEach,
                                       b.getValue(layout.sizes[each]), size);
      }
      answers.push_back(size);
    }
  } else {
    answers.push_back(layout.offset);
    llvm::append_range(answers, layout.sizes);
    llvm::append_range(answers, layout.strides);
  }

  for (auto [result, answer] : llvm::zip_equal(
           query->getResults().take_back(answers.size()), answers)) {
    if (result.use_empty())
      continue;
    if (!answer)
      return emitConversionError(query)
             << "the shape of " << memref.getType() << " is unknown in the "
             << "shader, which is given only a pointer; pass the sizes as "
                "arguments and apply memref.reinterpret_cast";
    result.replaceAllUsesWith(b.getValue(answer));
    changed = true;
  }
  if (!isView(query))
    query->erase();
  return success();
}

/// Builds `access` on whichever of the variables `choices` the layout names at
/// run time, and returns its results. With two choices, a load is:
///
///   %isFirst = arith.cmpi eq, %variable, %numberOfFirst : index
///   %x = scf.if %isFirst -> f32 {
///     %0 = memref.load %first[%index]
///     scf.yield %0
///   } else {
///     %1 = memref.load %second[%index]
///     scf.yield %1
///   }
SmallVector<Value> Flattener::buildBranches(LayoutBuilder &b,
                                            const Access &access,
                                            const StridedView &layout,
                                            ArrayRef<Value> choices) {
  if (choices.size() == 1) {
    Value flat = flatValues.at(choices.front());
    const std::optional<WideLayout> &wide = getVariable(choices.front()).wide;
    return wide ? wide->buildAccess(access, flat)
                : buildAccess(b, access, layout, flat, targetEnv);
  }
  Value isFirst = arith::CmpIOp::create(
      b, arith::CmpIPredicate::eq, b.getValue(layout.variable),
      b.getValue(b.getIndexAttr(numbers.at(choices.front()))));
  auto branch = scf::IfOp::create(b, access.op->getResultTypes(), isFirst,
                                  /*withElseRegion=*/true);
  for (auto [block, rest] :
       {std::pair(branch.thenBlock(), choices.take_front()),
        std::pair(branch.elseBlock(), choices.drop_front())}) {
    b.setInsertionPointToStart(block);
    if (SmallVector<Value> results = buildBranches(b, access, layout, rest);
        !results.empty())
      scf::YieldOp::create(b, results);
  }
  b.setInsertionPointAfter(branch);
  return branch.getResults();
}

/// Replaces `access` by accesses to the flat variables that it may reach.
/// Leaves it alone if none of its variables gets a new type.
LogicalResult Flattener::rewriteAccess(Operation *access) {
  Value memref = Access::get(access)->memref->get();
  SmallVector<Value, 1> choices = sources[memref];
  llvm::erase_if(choices,
                 [&](Value source) { return !flatValues.contains(source); });
  if (choices.empty())
    return success();
  const StridedView &layout = layouts.get(memref);
  if (!layout.offset || llvm::is_contained(layout.strides, OpFoldResult()))
    return emitConversionError(access)
           << "the strides or the offset of " << memref.getType() << " are "
           << "unknown in the shader, which is given only a pointer; pass them "
              "as arguments and apply memref.reinterpret_cast";
  if (std::optional<int64_t> origin = getConstantIntValue(layout.origin)) {
    for (Value choice : choices) {
      int64_t size =
          getNaturalSize(getVariable(choice).flatType.getElementType(),
                         indexBitwidth)
              .value_or(1);
      if (*origin % size != 0)
        return emitConversionError(access)
               << "its view starts at byte " << *origin
               << ", and a pointer cannot be cast; align it to " << size
               << " bytes";
    }
  }
  LayoutBuilder b(access->getLoc(), access);
  access->replaceAllUsesWith(
      buildBranches(b, *Access::get(access), layout, choices));
  access->erase();
  return success();
}

/// Goes backward, since erasing a view may leave its source dead.
void Flattener::eraseDeadViews() {
  for (Operation *&view : llvm::reverse(views)) {
    if (!view || !view->use_empty())
      continue;
    view->erase();
    view = nullptr;
    changed = true;
  }
}

/// Makes control flow carry layouts in place of memrefs.
LogicalResult Flattener::dissolveMerges() {
  for (OpOperand *operand : mergeOperands) {
    Value packed = layouts.pack(*operand);
    if (!packed)
      return emitConversionError(operand->getOwner())
             << "the strides or the offset of " << operand->get().getType()
             << " are unknown in the shader, which is given only a pointer; "
                "pass them as arguments and apply memref.reinterpret_cast";
    operand->set(packed);
  }
  eraseDeadViews();
  // The one use that may be left is the cast that `Layouts::addMerge` made.
  for (Value merged : merges)
    if (!merged.hasOneUse())
      return emitConversionError(getOwner(merged))
             << "it chooses a memref at run time for an op that needs a "
                "pointer; move that op into its branches";
  layouts.retypeMerges();
  changed |= !merges.empty();
  return success();
}

/// Gives `variable` its flat type, and puts it in the place of its placeholder.
void Flattener::retype(Variable &variable) {
  changed = true;
  if (variable.global) {
    variable.global.setType(variable.flatType);
    if (!variable.global.isUninitialized())
      variable.global.setInitialValueAttr(flattenInitialValue(
          variable.global.getInitialValueAttr(), variable.flatType));
  }
  for (Value value : variable.values) {
    Operation *placeholder = flatValues.at(value).getDefiningOp();
    // Ops that are unknown here still expect the old type, so they get a cast.
    // Convert gives both types the same pointer type, which cancels it.
    if (!value.use_empty() && variable.flatType != variable.type) {
      OpBuilder b(placeholder);
      auto cast = UnrealizedConversionCastOp::create(b, value.getLoc(),
                                                     variable.type, value);
      value.replaceUsesWithIf(cast.getResult(0), [&](OpOperand &use) {
        return use.getOwner() != cast &&
               !isa<memref::ExtractAlignedPointerAsIndexOp>(use.getOwner());
      });
    }
    value.setType(variable.flatType);
    placeholder->getResult(0).replaceAllUsesWith(value);
    placeholder->erase();
    if (isa<BlockArgument>(value)) {
      auto function = cast<FunctionOpInterface>(getOwner(value));
      SmallVector<Type> inputs(function.getArgumentTypes());
      inputs[cast<BlockArgument>(value).getArgNumber()] = variable.flatType;
      function.setType(
          function.cloneTypeWith(inputs, function.getResultTypes()));
    }
  }
}

/// Where a wide access packs or unpacks its scalars, it makes a vector that the
/// program may take apart at once. This removes such vectors.
static void foldElementMoves(Operation *root) {
  SmallVector<Operation *> moves;
  root->walk([&](Operation *op) {
    if (isa<vector::ExtractOp, vector::ToElementsOp>(op) &&
        op->getOperand(0).getDefiningOp<vector::FromElementsOp>())
      moves.push_back(op);
  });
  (void)rewriteGreedily(moves, RewritePatternSet(root->getContext()));
}

FailureOr<bool> Flattener::run() {
  root->walk<WalkOrder::PostOrder, ForwardDominanceIterator<>>(
      [&](Operation *op) { collect(op); });
  for (auto [number, variable] : llvm::enumerate(variables)) {
    for (Value value : variable.values) {
      if (failed(trace(value, number)))
        return failure();
      layouts.addVariable(value, static_cast<int64_t>(number));
    }
    if (canRetype(variable) && failed(chooseFlatType(variable, divisibility,
                                                     indexBitwidth, targetEnv)))
      return failure();
    if (!variable.flatType)
      continue;
    if (variable.global && !variable.global.isUninitialized() &&
        !flattenInitialValue(variable.global.getInitialValueAttr(),
                             variable.flatType))
      return emitConversionError(variable.global)
             << "its initial value cannot be read as " << variable.flatType
             << "; give it dense elements of that type";
    for (Value value : variable.values) {
      OpBuilder b(value.getContext());
      b.setInsertionPointAfterValue(value);
      flatValues[value] =
          UnrealizedConversionCastOp::create(b, value.getLoc(),
                                             variable.flatType, ValueRange())
              .getResult(0);
    }
  }

  DenseSet<Value> unknownSizes = findUnknownSizes();
  for (Value merged : merges) {
    if (!isa<MemRefType>(merged.getType()))
      return emitConversionError(getOwner(merged))
             << "it chooses an unranked memref at run time; give it a rank";
    layouts.addMerge(merged, !unknownSizes.contains(merged));
  }

  // A layout may refer to the result of a query or of a load, and would dangle
  // if that op were replaced afterward. Layouts are computed on demand, so
  // going in program order replaces each such op before any layout needs it.
  for (Operation *user : users)
    if (failed(Access::get(user) ? rewriteAccess(user) : answerQuery(user)))
      return failure();
  if (failed(dissolveMerges()))
    return failure();
  for (Variable &variable : variables) {
    Operation *first = variable.values.front().getDefiningOp();
    if (variable.flatType)
      retype(variable);
    else if (isa_and_nonnull<ub::PoisonOp>(first) && first->use_empty())
      first->erase();
  }
  if (llvm::any_of(variables, [](const Variable &each) { return each.wide; })) {
    foldElementMoves(root);
    foldRepackedWords(root);
  }
  return changed;
}

FailureOr<bool> tospirv::flattenMemRefs(Operation *root,
                                        const spirv::TargetEnv &targetEnv) {
  return Flattener(root, targetEnv).run();
}
