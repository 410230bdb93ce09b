//===- GroupBranches.cpp - A driver that follows every path of a loop -----===//
//
// To compile a loop, SwiftShader searches its blocks breadth first, and may
// queue a block once for each path that leads to it. So each branch in a row of
// them doubles its time and memory. An unrolled loop with a few dozen guarded
// loads or stores takes it minutes and gigabytes.
//
// The search does drop a path that meets a block which a shorter one has
// already passed. So a long row of branches is cut into groups, and each is put
// in one more branch, whose other side is such a shortcut:
//
//   %a = if %c0 { ... }            %a, %b = if %id == %id {
//   %b = if %c1 { ... }     =>       %a = if %c0 { ... }
//                                    %b = if %c1 { ... }
//                                  } else { undef, undef }
//
// Mesa removes such a branch, as any optimizing driver will, so this is done
// for all targets. SwiftShader keeps it, though it would fold a comparison with
// a constant. This works on SPIR-V because the conversion adds branches of its
// own.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Quirks/Passes.h"

#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "mlir/Dialect/SPIRV/Transforms/SPIRVConversion.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_GROUPBRANCHESPASS
#include "Compiler/Quirks/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

/// The most branches in a group. The driver follows 2 to this power paths
/// through it, which takes no noticeable time.
static constexpr int64_t kMaxBranches = 10;

namespace {
class Grouper {
public:
  explicit Grouper(spirv::ModuleOp module)
      : symbols(module), target(spirv::lookupTargetEnvOrDefault(module)) {}

  /// Groups the branches in the body of `loop`, and in all that it calls.
  void run(spirv::LoopOp loop) { visit(loop); }

private:
  int64_t visit(Operation *op);
  int64_t visit(Block &block);
  bool mayLeaveBranch(Type type) const;
  void enclose(Operation *first, Operation *last);

  SymbolTable symbols;
  spirv::TargetEnv target;
  /// The branches in each function that has been visited.
  DenseMap<Operation *, int64_t> functions;
};
} // namespace

/// Whether a value of `type` can be the result of a branch. A pointer cannot,
/// nor can a narrow type that the target only loads and stores.
bool Grouper::mayLeaveBranch(Type type) const {
  SmallVector<ArrayRef<spirv::Capability>> needs;
  cast<spirv::SPIRVType>(type).getCapabilities(needs);
  return !isa<spirv::PointerType>(type) &&
         llvm::all_of(needs, [&](ArrayRef<spirv::Capability> anyOf) {
           return target.allows(anyOf).has_value();
         });
}

static Value buildTruth(OpBuilder &builder, Operation *at) {
  Location loc = at->getLoc();
  Type type = builder.getI32Type();
  Value ids = spirv::getBuiltinVariableValue(at, spirv::BuiltIn::WorkgroupId,
                                             type, builder);
  Value id = spirv::CompositeExtractOp::create(builder, loc, ids, {0});
  return spirv::IEqualOp::create(builder, loc, id, id);
}

/// Puts the ops from `first` to `last` in a branch that is always taken.
void Grouper::enclose(Operation *first, Operation *last) {
  Block *block = first->getBlock();
  auto ops = llvm::to_vector(llvm::make_pointer_range(
      llvm::make_range(first->getIterator(), std::next(last->getIterator()))));
  DenseSet<Operation *> enclosed(llvm::from_range, ops);
  auto isOutside = [&](OpOperand &use) {
    return !enclosed.contains(block->findAncestorOpInBlock(*use.getOwner()));
  };

  // Constants and addresses are repeated after the branch. Any other value that
  // is needed there becomes one of its results.
  SmallVector<Value> results;
  for (Operation *op : llvm::reverse(ops)) {
    for (Value value : op->getResults()) {
      if (llvm::none_of(value.getUses(), isOutside))
        continue;
      if (isa<spirv::AccessChainOp, spirv::AddressOfOp, spirv::ConstantOp>(op))
        value.replaceUsesWithIf(
            OpBuilder(last->getNextNode()).clone(*op)->getResult(0), isOutside);
      else if (mayLeaveBranch(value.getType()))
        results.push_back(value);
      else
        return;
    }
  }

  OpBuilder builder(first);
  Location loc = first->getLoc();
  Value truth = buildTruth(builder, first);
  SmallVector<Type> types(ValueRange(results).getTypes());
  SmallVector<Value> undefined =
      llvm::map_to_vector(types, [&](Type type) -> Value {
        return spirv::UndefOp::create(builder, loc, type);
      });
  auto branch = spirv::SelectionOp::create(builder, loc, types,
                                           spirv::SelectionControl::None);
  for (auto [value, result] : llvm::zip_equal(results, branch.getResults()))
    value.replaceUsesWithIf(result, isOutside);

  Region *body = &branch.getBody();
  Block *header = builder.createBlock(body), *taken = builder.createBlock(body);
  Block *shortcut = builder.createBlock(body);
  Block *merge =
      builder.createBlock(body, {}, types, SmallVector(types.size(), loc));
  spirv::MergeOp::create(builder, loc, merge->getArguments());
  builder.setInsertionPointToEnd(header);
  spirv::BranchConditionalOp::create(builder, loc, truth, taken, {}, shortcut,
                                     {});
  for (Operation *op : ops)
    op->moveBefore(taken, taken->end());
  builder.setInsertionPointToEnd(taken);
  spirv::BranchOp::create(builder, loc, merge, results);
  builder.setInsertionPointToEnd(shortcut);
  spirv::BranchOp::create(builder, loc, merge, undefined);
}

/// Groups the branches of `block`, and returns how many it has at any depth.
int64_t Grouper::visit(Block &block) {
  struct Group {
    Operation *first, *last;
    int64_t branches;
  };
  SmallVector<Group> groups;
  int64_t total = 0;
  for (Operation &op : block) {
    int64_t branches = visit(&op);
    if (branches == 0)
      continue;
    if (groups.empty() || groups.back().branches + branches > kMaxBranches)
      groups.push_back({&op, &op, 0});
    groups.back().last = &op;
    groups.back().branches += branches;
    total += branches;
  }
  if (groups.size() > 1)
    for (const Group &group : groups)
      enclose(group.first, group.last);
  return total;
}

int64_t Grouper::visit(Operation *op) {
  // The driver inlines all calls. SPIR-V allows no recursion.
  if (auto call = dyn_cast<spirv::FunctionCallOp>(op)) {
    Operation *callee = symbols.lookup(call.getCallee());
    if (functions.try_emplace(callee, 0).second) {
      int64_t branches = std::min(visit(callee), kMaxBranches);
      functions[callee] = branches;
    }
    return functions[callee];
  }
  int64_t branches = isa<spirv::SelectionOp>(op) ? 1 : 0;
  for (Region &region : op->getRegions())
    for (Block &block : region)
      branches += visit(block);
  return branches;
}

namespace {
struct GroupBranchesPass
    : tospirv::impl::GroupBranchesPassBase<GroupBranchesPass> {
  void runOnOperation() override {
    for (auto module : getOperation().getOps<spirv::ModuleOp>()) {
      SmallVector<spirv::LoopOp> outermost;
      module.walk<WalkOrder::PreOrder>([&](spirv::LoopOp loop) {
        outermost.push_back(loop);
        return WalkResult::skip();
      });
      Grouper grouper(module);
      for (spirv::LoopOp loop : outermost)
        grouper.run(loop);
    }
  }
};
} // namespace
