//===- Specialize.cpp - Kernels for classes of dynamic sizes --------------===//
//
// Gives each kernel with dynamic sizes its specializations
// (SpecializationSearch.h), and has the host choose among them:
//
//   tospirv.launch @k(%x, %n)
//
// becomes
//
//   scf.if %n == 1              { tospirv.launch @k_1_only(%x, %n) }
//   else scf.if %n % 4 == 0 ... { tospirv.launch @k_from32by4_only(%x, %n) }
//   else                        { tospirv.launch @k(%x, %n) }
//
// All of them take the same arguments, and so can share their fallbacks.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Strategy/Passes.h"

#include "Compiler/IR/Builders.h"
#include "Compiler/Rewrites/Procedures.h"
#include "Compiler/Strategy/LikelySizes.h"
#include "Compiler/Strategy/SelectStrategy.h"
#include "Compiler/Strategy/SpecializationSearch.h"
#include "mlir/IR/Threading.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_SPECIALIZEPASS
#include "Compiler/Strategy/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

namespace {
struct Plan {
  KernelOp general;
  SmallVector<DynamicSize, 0> sizes;
  SmallVector<Specialization, 0> specializations;
  /// The kernel of each of those.
  SmallVector<KernelOp> kernels;
};
} // namespace

static bool maySpecialize(KernelOp kernel) {
  // A strategy that the program or a tuning file gives to the whole kernel is
  // meant for all sizes.
  std::optional<ChoiceAttr> choice = kernel.getChoice();
  if (!choice ||
      choice->getStrategy() == lookupTunedStrategy(kernel, choice->getKey()))
    return false;
  // Only generics have a cost model.
  auto root = dyn_cast<linalg::GenericOp>(*kernel.getRoot());
  return root && root.hasDynamicShape();
}

/// Returns a part of a name, such as `1_2to7_from128by4`, that says what is
/// assumed of the size of each loop.
static std::string describe(ArrayRef<DynamicSize> sizes,
                            ArrayRef<SizeSet> sets) {
  SmallVector<std::string> parts;
  for (auto [size, set] : llvm::zip_equal(sizes, sets)) {
    if (size.loops.empty())
      continue;
    llvm::raw_string_ostream part(parts.emplace_back());
    if (set.isSingle())
      part << set.min;
    else if (set.max < SizeSet::kMaxSize)
      part << set.min << "to" << set.max;
    else
      part << "from" << set.min;
    if (set.divisor > 1)
      part << "by" << set.divisor;
  }
  return llvm::join(parts, "_");
}

/// Gives `kernel` a key that ends with `suffix`, and `strategy` unless a tuning
/// file has another for that key.
static LogicalResult setChoice(KernelOp kernel, const Twine &suffix,
                               Attribute strategy) {
  auto key =
      StringAttr::get(kernel.getContext(),
                      kernel.getChoice()->getKey().getValue() + "-" + suffix);
  if (Attribute tuned = takeTunedStrategy(kernel.getRoot(), key))
    strategy = tuned;
  kernel.setChoiceAttr(ChoiceAttr::get(kernel.getContext(), key, strategy));
  return setStrategy(kernel.getRoot(), strategy);
}

static LogicalResult addKernels(Plan &plan, SymbolTable &symbols) {
  KernelOp general = plan.general, last = general;
  for (const auto &[sets, strategy] : plan.specializations) {
    std::string description = describe(plan.sizes, sets);
    KernelOp kernel = plan.kernels.emplace_back(general.clone());
    kernel.setSymName(
        (general.getSymName() + "_" + description + "_only").str());
    kernel->setAttr(kSpecializesAttrName, FlatSymbolRefAttr::get(general));
    symbols.insert(kernel, std::next(last->getIterator()));
    last = kernel;
    [[maybe_unused]] LogicalResult assumed =
        assumeSizes(kernel, plan.sizes, sets);
    assert(succeeded(assumed) && "the search has tried these sizes");
    if (failed(setChoice(kernel, description, strategy)))
      return failure();
  }
  // The plain key stands for the kernel at all sizes, which this no longer is.
  return setChoice(general, "rest", general.getChoice()->getStrategy());
}

/// Builds a launch of the first kernel of `plan` that suits `arguments`.
static void buildChoice(OpBuilder builder, Location loc, Plan &plan,
                        ValueRange arguments) {
  for (auto [specialization, kernel] :
       llvm::zip_equal(plan.specializations, plan.kernels)) {
    Value suits = arith::ConstantIntOp::create(builder, loc, 1, /*width=*/1);
    for (auto [size, set] : llvm::zip_equal(plan.sizes, specialization.sets))
      suits = builder.createOrFold<arith::AndIOp>(
          loc, set.buildTest(builder, loc, arguments[size.arguments.front()]),
          suits);
    auto branch =
        scf::IfOp::create(builder, loc, suits, /*withElseRegion=*/true);
    builder.setInsertionPoint(branch.thenYield());
    LaunchOp::create(builder, loc, kernel.getSymName(), arguments);
    builder.setInsertionPoint(branch.elseYield());
  }
  LaunchOp::create(builder, loc, plan.general.getSymName(), arguments);
}

static void rewriteLaunches(Plan &plan, ArrayRef<LaunchOp> launches,
                            SymbolTable &symbols) {
  KernelOp general = plan.general;
  // An engine that has no fallbacks need not know procedures.
  func::FuncOp shared;
  if (launches.size() > 1 && getTargetAttr(general).getPolicy().hasFallbacks) {
    auto [function, arguments] =
        buildProcedure(general.getLoc(), "choose_" + general.getSymName(),
                       general.getBodyFunction().getArgumentTypes(), symbols);
    buildChoice(OpBuilder::atBlockBegin(&function.front()), general.getLoc(),
                plan, arguments);
    shared = function;
  }
  for (LaunchOp launch : launches) {
    OpBuilder builder(launch);
    if (shared)
      buildProcedureCall(builder, launch.getLoc(), shared,
                         launch.getArguments());
    else
      buildChoice(builder, launch.getLoc(), plan, launch.getArguments());
    launch.erase();
  }
}

namespace {
struct SpecializePass : tospirv::impl::SpecializePassBase<SpecializePass> {
  using Base::Base;

  /// `arguments` has what each argument of the kernel is likely to be.
  void search(Plan &plan, ArrayRef<SizeSet> arguments) {
    plan.sizes = unifyDynamicSizes(plan.general);
    if (plan.sizes.empty() || plan.sizes.front().loops.empty())
      return;
    SmallVector<SizeSet> likely;
    for (const DynamicSize &size : plan.sizes) {
      SizeSet &set = likely.emplace_back(
          size.constant ? SizeSet::only(*size.constant) : SizeSet());
      for (unsigned argument : size.arguments)
        set = intersect(set, arguments[argument]);
    }
    plan.specializations = searchSpecializations(
        plan.general, getSearchTarget(plan.general, demoteF64), plan.sizes,
        likely, limit, rank);
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    FailureOr<LikelySizes> likely = findLikelySizes(module);
    if (failed(likely))
      return signalPassFailure();

    if (limit == 0)
      return;
    SmallVector<Plan, 0> plans;
    for (auto kernel : module.getOps<KernelOp>())
      if (likely->contains(kernel.getSymName()) && maySpecialize(kernel))
        plans.push_back({kernel, {}, {}, {}});
    parallelForEach(&getContext(), plans, [&](Plan &plan) {
      search(plan, likely->at(plan.general.getSymName()));
    });

    llvm::StringMap<SmallVector<LaunchOp>> launches = findLaunches(module);
    SymbolTable symbols(module);
    for (Plan &plan : plans) {
      if (plan.specializations.empty())
        continue;
      if (failed(addKernels(plan, symbols)))
        return signalPassFailure();
      rewriteLaunches(plan, launches[plan.general.getSymName()], symbols);
    }
  }
};
} // namespace
