//===- Limits.cpp - Refuse programs that are too large to compile ---------===//

#include "Compiler/Input/Limits.h"

#include "mlir/Analysis/CallGraph.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/Support/JSON.h"

using namespace mlir;

/// Of regions, and of attributes, types and locations. Front ends nest the
/// locations of a call stack.
static constexpr unsigned kMaxRegionDepth = 100, kMaxAttributeDepth = 1000;
static constexpr int64_t kMaxRank = 64;
/// Inlining can double the code at each level of calls.
static constexpr uint64_t kMaxInlinedOps = 1 << 18;

namespace {
class NestingChecker {
public:
  LogicalResult check(Operation *op, unsigned depth);

private:
  /// Returns the height of an attribute or type, or more than `room`.
  template <typename T>
  unsigned measure(T element, unsigned room);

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

static LogicalResult checkInlining(ModuleOp program) {
  const CallGraph graph(program);
  SymbolTableCollection symbols;
  DenseMap<const CallGraphNode *, uint64_t> sizes;
  // Callees come first. Recursion is refused later.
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

/// JSON could not keep other bytes, nor a C string a zero.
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
                 succeeded(verify(program)) && succeeded(checkNames(program)) &&
                 succeeded(checkInlining(program)));
}
