//===- Limits.cpp - Refuse programs that are too large to compile ---------===//
//
// MLIR walks regions, attributes and types by recursion, so a deeply nested
// program overflows the stack. A small program can also grow exponentially when
// its calls are inlined. Either would end in a crash with no message, so such
// programs are refused before any pass runs. docs/guarantees.md lists the
// limits.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Input/Limits.h"

#include "Compiler/Input/Dialects/TosaParameters.h"
#include "mlir/Analysis/CallGraph.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/Support/JSON.h"

using namespace mlir;

/// How deep regions may be nested. Each level costs stack in every pass.
static constexpr unsigned kMaxRegionDepth = 100;
/// How deep attributes, types and locations may be nested. This is higher,
/// because front ends record a call stack as nested locations.
static constexpr unsigned kMaxAttributeDepth = 1000;
/// How many dimensions a type may have. Each may become a nested loop.
static constexpr int64_t kMaxRank = 64;
/// How many ops inlining may add to one function. A chain of functions that
/// each call the next twice doubles the code at every level.
static constexpr uint64_t kMaxInlinedOps = 1 << 18;

namespace {
/// Checks the limits on nesting and rank. It stops descending at a limit, so
/// its own recursion is bounded too.
class NestingChecker {
public:
  LogicalResult check(Operation *op, unsigned depth);

private:
  /// Returns how many levels an attribute or a type has. If that is more than
  /// `room`, returns some number above `room`.
  template <typename T>
  unsigned measure(T element, unsigned room);

  /// The results of `measure`. Attributes share their parts, so without this
  /// the walk could take exponential time.
  DenseMap<const void *, unsigned> heights;
  int64_t largestRank = 0;
};
} // namespace

template <typename T>
unsigned NestingChecker::measure(T element, unsigned room) {
  if (unsigned known = heights.lookup(element.getAsOpaquePointer()))
    return known;
  if constexpr (std::is_same_v<T, Type>)
    if (auto shaped = dyn_cast<ShapedType>(element); shaped && shaped.hasRank())
      largestRank = std::max(largestRank, shaped.getRank());
  unsigned height = 1;
  auto visit = [&](auto part) {
    if (height <= room)
      height = std::max(height, 1 + measure(part, room - 1));
  };
  element.walkImmediateSubElements(visit, visit);
  return heights[element.getAsOpaquePointer()] = height;
}

LogicalResult NestingChecker::check(Operation *op, unsigned depth) {
  auto isTooDeep = [&](auto element) {
    return measure(element, kMaxAttributeDepth) > kMaxAttributeDepth;
  };
  auto hasDeepLocation = [&](auto value) {
    return isTooDeep(Attribute(value.getLoc()));
  };
  // Such a location could not even be printed.
  auto refuseLocation = [&] {
    return emitError(UnknownLoc::get(op->getContext()))
           << "a location is nested more than " << kMaxAttributeDepth
           << " deep";
  };
  if (isTooDeep(Attribute(op->getLoc())))
    return refuseLocation();
  bool isDeep = isTooDeep(Attribute(op->getAttrDictionary())) ||
                llvm::any_of(op->getResultTypes(), isTooDeep);
  for (Region &region : op->getRegions()) {
    for (Block &block : region) {
      if (llvm::any_of(block.getArguments(), hasDeepLocation))
        return refuseLocation();
      isDeep = isDeep || llvm::any_of(block.getArgumentTypes(), isTooDeep);
    }
  }
  if (isDeep)
    return emitError(op->getLoc())
           << "an attribute or a type is nested more than "
           << kMaxAttributeDepth << " deep";
  if (largestRank > kMaxRank)
    return emitError(op->getLoc()) << "a type has " << largestRank
                                   << " dimensions; the limit is " << kMaxRank;
  if (depth > kMaxRegionDepth)
    return emitError(op->getLoc())
           << "regions are nested more than " << kMaxRegionDepth << " deep";
  for (Region &region : op->getRegions())
    for (Operation &inner : region.getOps())
      if (failed(check(&inner, depth + 1)))
        return failure();
  return success();
}

/// Computes how large each function would be after inlining, without inlining.
static LogicalResult checkInlining(ModuleOp program) {
  const CallGraph graph(program);
  SymbolTableCollection symbols;
  DenseMap<const CallGraphNode *, uint64_t> sizes;
  // Callees are visited before their callers. Recursion is refused later.
  for (auto cycle = llvm::scc_begin(&graph); !cycle.isAtEnd(); ++cycle) {
    for (const CallGraphNode *node : *cycle) {
      if (node->isExternal())
        continue;
      uint64_t own = 0, added = 0;
      node->getCallableRegion()->walk([&](Operation *op) {
        ++own;
        if (auto call = dyn_cast<CallOpInterface>(op))
          added += sizes.lookup(graph.resolveCallable(call, symbols));
      });
      if (added > kMaxInlinedOps)
        return emitError(node->getCallableRegion()->getLoc())
               << "inlining the calls of this function would add more than "
               << kMaxInlinedOps << " ops; write the repetition as a loop";
      sizes[node] = own + added;
    }
  }
  return success();
}

/// The name of a public function goes into the bundle's manifest, which is JSON
/// and so must be UTF-8, and through the C API, whose strings end at a zero.
static LogicalResult checkNames(ModuleOp program) {
  WalkResult search = program.walk([](FunctionOpInterface op) -> WalkResult {
    if (op.isPrivate() ||
        (llvm::json::isUTF8(op.getName()) && !op.getName().contains('\0')))
      return success();
    return emitError(op.getLoc(), "the name of a public function must be "
                                  "UTF-8 text without a zero byte");
  });
  return failure(search.wasInterrupted());
}

LogicalResult tospirv::verifyWithinLimits(ModuleOp program) {
  return success(succeeded(NestingChecker().check(program, 0)) &&
                 succeeded(checkTosaParameters(program)) &&
                 succeeded(verify(program)) && succeeded(checkNames(program)) &&
                 succeeded(checkInlining(program)));
}
