//===- Calls.cpp - Calls that a shader cannot make ------------------------===//
//
// A shader has no stack and no function pointers, and links to nothing. Without
// variable pointers it cannot hand a buffer to a function either, and no
// pointer can carry a view's offset and strides.
//
// So the Prepare phase makes calls direct, refuses recursion and calls to
// declarations, and inlines each call that passes or returns a memref. Other
// calls stay calls.
//
//===----------------------------------------------------------------------===//

#include "Calls.h"

#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "IRUtils/Blocks.h"
#include "mlir/Analysis/CallGraph.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/PatternMatch.h"
#include "llvm/ADT/SCCIterator.h"

using namespace mlir;

/// The most ops that inlining may add to a root. The code can double at each
/// level of calls, so without a limit a small input could exhaust memory.
constexpr int64_t kMaxInlinedOps = 1 << 20;

static bool passesMemRef(FunctionType type) {
  return llvm::any_of(type.getInputs(), llvm::IsaPred<BaseMemRefType>) ||
         llvm::any_of(type.getResults(), llvm::IsaPred<BaseMemRefType>);
}

/// Makes each indirect call of a `func.constant` direct, and erases the
/// constants that are then unused. Returns whether `root` has a direct call.
static bool resolveIndirectCalls(Operation *root) {
  bool hasCalls = false;
  root->walk([&](func::CallIndirectOp call) {
    PatternRewriter rewriter(root->getContext());
    rewriter.setInsertionPoint(call);
    (void)func::CallIndirectOp::canonicalize(call, rewriter);
  });
  root->walk([&](Operation *op) {
    hasCalls |= isa<func::CallOp>(op);
    if (isa<func::ConstantOp>(op) && op->use_empty())
      op->erase();
  });
  return hasCalls;
}

/// Erases the private functions that nothing refers to any more, if they could
/// not be converted: those that pass memrefs, and in a shader the declarations.
/// Nothing outside a shader can call into it, so there all functions but entry
/// points and the exports of an OpenCL library count as private.
static void eraseUnusedFunctions(Operation *root, bool isShader) {
  SmallVector<func::FuncOp> candidates;
  root->walk<WalkOrder::PreOrder>([&](func::FuncOp function) {
    bool isExported =
        !function.isExternal() && function->hasAttr("linkage_attributes");
    bool isPrivate = (function.isPrivate() || isShader) && !isExported &&
                     !function->hasAttr("spirv.entry_point_abi");
    bool isInconvertible = passesMemRef(function.getFunctionType()) ||
                           (isShader && function.isExternal());
    if (function != root && isPrivate && isInconvertible)
      candidates.push_back(function);
    return WalkResult::skip();
  });
  if (candidates.empty() || !root->hasTrait<OpTrait::SymbolTable>())
    return;
  SymbolTableCollection symbols;
  SymbolUserMap users(symbols, root);
  for (func::FuncOp function : candidates)
    if (users.useEmpty(function))
      function.erase();
}

LogicalResult tospirv::prepareCalls(Operation *root) {
  // A `builtin.module` is converted in place, and may be part of a larger
  // program. Any other root, such as a `gpu.module`, is a whole shader.
  bool isShader = !isa<ModuleOp>(root);
  if (!root->hasTrait<OpTrait::SymbolTable>())
    return success();
  if (!resolveIndirectCalls(root)) {
    eraseUnusedFunctions(root, isShader);
    return success();
  }

  // The strongly connected components come with callees first, so each body is
  // final by the time it is copied. A component of several functions is a
  // recursion, which the calls of any one of them reveal.
  const CallGraph graph(root);
  SymbolTableCollection symbols;
  int64_t inlined = 0;
  for (auto scc = llvm::scc_begin(&graph); !scc.isAtEnd(); ++scc) {
    if (scc->front()->isExternal())
      continue;
    SmallVector<func::CallOp> calls;
    scc->front()->getCallableRegion()->walk(
        [&](func::CallOp call) { calls.push_back(call); });
    for (func::CallOp call : calls) {
      auto callee = symbols.lookupNearestSymbolFrom<func::FuncOp>(
          call, call.getCalleeAttr());
      if (callee.isExternal()) {
        if (isShader && !callee->hasAttr("linkage_attributes"))
          return tospirv::emitConversionError(call)
                 << "'" << callee.getName() << "' has no body, and a shader "
                 << "links to nothing; define it in the module, or on OpenCL "
                    "import it with linkage_attributes";
        continue;
      }
      if (llvm::is_contained(*scc, graph.lookupNode(&callee.getBody())))
        return tospirv::emitConversionError(call)
               << "the call to '" << callee.getName() << "' is recursive, and "
               << "a shader has no stack; rewrite the recursion as a loop";
      if (!passesMemRef(callee.getFunctionType()) ||
          !callee.getBody().hasOneBlock() ||
          !isa<func::ReturnOp>(callee.front().back()))
        continue;
      if (inlined > kMaxInlinedOps)
        return tospirv::emitConversionError(call)
               << "calls that pass memrefs are inlined, which takes more than "
               << kMaxInlinedOps << " ops here; make them in loops";
      inlined += tospirv::inlineCall(call, callee.front());
    }
  }
  eraseUnusedFunctions(root, isShader);
  return success();
}
