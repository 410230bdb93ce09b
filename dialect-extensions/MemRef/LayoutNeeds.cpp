//===- LayoutNeeds.cpp - Whether code needs a memref's dynamic layout -----===//
//
// A kernel may take a `memref<?x?xf32>` and still need nothing from the host
// but the pointer, because it applies `memref.reinterpret_cast` with sizes that
// it has been passed. Its host then binds no layout buffer, so the kernel must
// not read one.
//
// To tell, this follows the memref through views and control flow as Flatten
// will, with its dynamic numbers unknown, and looks for a place where Flatten
// would stop for want of one.
//
//===----------------------------------------------------------------------===//

#include "KernelArguments.h"

#include "Access.h"
#include "IRUtils/Branches.h"
#include "Layouts.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tospirv;

static bool hasUnknown(ArrayRef<OpFoldResult> numbers) {
  return llvm::is_contained(numbers, OpFoldResult());
}

static bool canAddress(const ViewLayout &layout) {
  return layout.offset && !hasUnknown(layout.strides);
}

/// Whether `op` asks for a number that `layout` lacks, and uses the answer.
static bool asksForUnknown(Operation *op, const ViewLayout &layout) {
  if (auto dim = dyn_cast<memref::DimOp>(op)) {
    int64_t index = dim.getConstantIndex().value_or(-1);
    return !dim.use_empty() && (index >= 0 && index < std::ssize(layout.sizes)
                                    ? !layout.sizes[index]
                                    : hasUnknown(layout.sizes));
  }
  if (!isa<memref::ExtractStridedMetadataOp>(op))
    return false;
  SmallVector<OpFoldResult> answers = {layout.offset};
  llvm::append_range(answers, layout.sizes);
  llvm::append_range(answers, layout.strides);
  for (auto [result, answer] :
       llvm::zip(op->getResults().drop_front(), answers))
    if (!answer && !result.use_empty())
      return true;
  return false;
}

bool tospirv::needsDynamicLayout(TypedValue<MemRefType> memref) {
  // Only whether a number is known matters, so the arithmetic is thrown away.
  Block scratch;
  LayoutBuilder b(memref.getLoc(), memref.getContext());
  b.setInsertionPointToEnd(&scratch);

  SmallVector<std::pair<Value, ViewLayout>> pending = {{memref, {}}};
  DenseSet<Value> seenMerges;
  while (!pending.empty()) {
    auto [value, layout] = pending.pop_back_val();
    applyStaticParts(value.getType(), layout);
    for (OpOperand &use : value.getUses()) {
      Operation *user = use.getOwner();
      SmallVector<Value> merges = getReceivers(use);
      std::optional<Access> access = Access::get(user);
      if (asksForUnknown(user, layout) ||
          (!canAddress(layout) &&
           ((access && access->memref == &use) || !merges.empty())))
        return true;
      if (isView(user))
        pending.emplace_back(user->getResult(0),
                             getViewLayout(b, user, layout));
      // A merge carries the offset and the strides, but its sizes are unknown
      // if those of any memref that enters it are.
      for (Value merged : merges)
        if (hasUnknown(layout.sizes) && seenMerges.insert(merged).second)
          pending.push_back({merged, {layout.offset, {}, layout.strides}});
    }
  }
  return false;
}
