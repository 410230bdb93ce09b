//===- Dialect.cpp - The tospirv dialect ----------------------------------===//

#include "Compiler/IR/Dialect.h"

#include "Compiler/IR/HostOps.h"
#include "ConvertToSPIRV/Compiler/IR/Combination.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tospirv;

#include "Compiler/IR/Dialect.cpp.inc"

#define GET_OP_CLASSES
#include "Compiler/IR/Ops.cpp.inc"

void ToSPIRVDialect::initialize() {
  registerAttributes();
  addOperations<
#define GET_OP_LIST
#include "Compiler/IR/Ops.cpp.inc"
      >();
  registerAttentionOps();
  registerScanOps();
  registerScatterOps();
  registerSortOps();
}

LogicalResult ToSPIRVDialect::verifyOperationAttribute(Operation *op,
                                                       NamedAttribute attr) {
  // A root of another dialect has strategies of its own, and verifies them.
  bool hasOwnStrategies =
      (isa<KernelRootOpInterface>(op) && !isa<linalg::LinalgOp>(op)) ||
      isPublicTensorOp(op);
  if (attr.getName() == StrategyAttr::kAttrName && !hasOwnStrategies &&
      !isa<FlatAttr, StrategyAttr, TransposeAttr>(attr.getValue()))
    return op->emitError() << attr.getName()
                           << " must be a #tospirv.strategy, a #tospirv.flat "
                              "or a #tospirv.transpose";
  if (attr.getName() == TargetAttr::kAttrName &&
      !isa<TargetAttr>(attr.getValue()))
    return op->emitError() << attr.getName() << " must be a #tospirv.target";
  return success();
}

//===----------------------------------------------------------------------===//
// KernelOp
//===----------------------------------------------------------------------===//

void KernelOp::build(OpBuilder &builder, OperationState &state,
                     StringRef name) {
  state.getOrAddProperties<Properties>().setSymName(
      builder.getStringAttr(name));
  state.addRegion()->emplaceBlock();
}

func::FuncOp KernelOp::getBodyFunction() {
  return lookupSymbol<func::FuncOp>(kBodyName);
}

gpu::GPUFuncOp KernelOp::getEntryPoint() {
  for (auto module : getOps<gpu::GPUModuleOp>())
    for (auto function : module.getOps<gpu::GPUFuncOp>())
      if (function.isKernel())
        return function;
  return {};
}

KernelRootOpInterface KernelOp::getRoot() {
  if (func::FuncOp body = getBodyFunction())
    for (auto root : body.getOps<KernelRootOpInterface>())
      if (root->hasAttr(StrategyAttr::kAttrName))
        return root;
  return {};
}

/// Returns the types of the arguments of a kernel that has no ABI yet.
static ArrayRef<Type> getArgumentTypes(KernelOp kernel) {
  if (func::FuncOp body = kernel.getBodyFunction())
    return body.getArgumentTypes();
  return kernel.getEntryPoint().getArgumentTypes();
}

LogicalResult KernelOp::verifyRegions() {
  func::FuncOp body = getBodyFunction();
  if (ABIAttr abi = getAbiAttr()) {
    if (!getOps<func::FuncOp>().empty())
      return emitOpError("has an ABI, and so cannot hold a func.func");
    if (abi.getWorkgroupSize().size() != 3)
      return emitOpError("needs a workgroup size of three numbers");
    // The rest is up to the back end, whose passes may be under way.
    return success();
  }

  if (static_cast<bool>(body) == static_cast<bool>(getEntryPoint()))
    return emitOpError("must hold either @body or a gpu.module with a kernel");
  if (body && !body.getBody().hasOneBlock())
    return emitOpError("needs one block in @body");
  if (getWorkgroupMemory() != 0)
    return emitOpError("cannot state its workgroup memory before its ABI");
  Builder types(getContext());
  llvm::StringMap<SmallVector<Type>> results = {
      {kBodyName, {}},
      {kWorkgroupsName, SmallVector<Type>(3, types.getIndexType())},
      {kRowsFitName, {types.getI1Type()}}};
  for (auto function : getOps<func::FuncOp>()) {
    auto expected = results.find(function.getName());
    if (expected == results.end())
      return emitOpError() << "cannot hold a function @" << function.getName();
    FunctionType type =
        types.getFunctionType(getArgumentTypes(*this), expected->second);
    if (function.getFunctionType() != type)
      return emitOpError() << "needs the type " << type << " for @"
                           << function.getName();
  }
  return success();
}

LogicalResult KernelOp::verifySymbolUses(SymbolTableCollection &symbols) {
  SmallPtrSet<Operation *, 4> seen;
  for (KernelOp last = *this; last.getFallback();) {
    if (!seen.insert(last).second)
      return emitOpError("has fallbacks that form a cycle");
    auto next = symbols.lookupNearestSymbolFrom<KernelOp>(
        (*this)->getParentOp(), last.getFallbackAttr());
    if (!next)
      return last.emitOpError() << "has a fallback " << last.getFallbackAttr()
                                << " that is not a kernel";
    last = next;
  }
  return success();
}

//===----------------------------------------------------------------------===//
// LaunchOp and DispatchOp
//===----------------------------------------------------------------------===//

LogicalResult LaunchOp::verifySymbolUses(SymbolTableCollection &symbols) {
  auto kernel =
      symbols.lookupNearestSymbolFrom<KernelOp>(*this, getKernelAttr());
  if (!kernel)
    return emitOpError() << getKernelAttr() << " is not a kernel";
  if (kernel.getAbi())
    return emitOpError("cannot run a kernel that has an ABI");
  // Shapes may differ, because a kernel sees each array as flat.
  auto suits = [](Type given, Type wanted) {
    return isa<ShapedType>(given) == isa<ShapedType>(wanted) &&
           getElementTypeOrSelf(given) == getElementTypeOrSelf(wanted);
  };
  if (!llvm::all_of_zip(getOperandTypes(), getArgumentTypes(kernel), suits))
    return emitOpError() << "has arguments that do not suit ("
                         << getArgumentTypes(kernel) << ")";
  return success();
}

LogicalResult DispatchOp::verifySymbolUses(SymbolTableCollection &symbols) {
  auto kernel =
      symbols.lookupNearestSymbolFrom<KernelOp>(*this, getKernelAttr());
  ABIAttr abi = kernel ? kernel.getAbiAttr() : nullptr;
  if (!abi)
    return emitOpError() << getKernelAttr() << " is not a kernel with an ABI";
  size_t numMovable =
      llvm::count_if(abi.getBindings(),
                     [](BindingAttr binding) { return binding.getMovable(); });
  if (getWorkgroups().size() != 3 ||
      getBindings().size() != abi.getBindings().size() ||
      getPushConstants().size() != abi.getPushConstants().size() ||
      getOffsets().size() != numMovable)
    return emitOpError() << "needs 3 workgroup counts, "
                         << abi.getBindings().size() << " arrays, "
                         << abi.getPushConstants().size()
                         << " push constants and " << numMovable << " offsets";
  return success();
}

//===----------------------------------------------------------------------===//
// Ops on arrays
//===----------------------------------------------------------------------===//

LogicalResult ReshapeOp::verify() {
  if (std::ssize(getSizes()) != cast<ShapedType>(getType()).getRank())
    return emitOpError("needs a size for each dimension of its result");
  return success();
}

LogicalResult WriteOp::verify() {
  if (std::ssize(getValues()) != getType().getDimSize(0))
    return emitOpError("needs a value for each element of its result");
  return success();
}

Type tospirv::getTensorTypeOf(Type memref) {
  auto type = dyn_cast<MemRefType>(memref);
  return type ? RankedTensorType::get(type.getShape(), type.getElementType())
              : memref;
}

OpFoldResult AsTensorOp::fold(FoldAdaptor) {
  auto storage = getSource().getDefiningOp<AsMemRefOp>();
  return storage ? storage.getSource() : Value();
}

OpFoldResult AsMemRefOp::fold(FoldAdaptor) {
  auto contents = getSource().getDefiningOp<AsTensorOp>();
  if (contents && contents.getSource().getType() == getType())
    return contents.getSource();
  return {};
}

//===----------------------------------------------------------------------===//
// CombineOp
//===----------------------------------------------------------------------===//

LogicalResult CombineOp::verifyRegions() {
  auto hasType = [](Attribute value, Type type) {
    return isa<IntegerAttr, FloatAttr>(value) &&
           cast<TypedAttr>(value).getType() == type;
  };
  if (!llvm::all_of_zip(getIdentity(), getResultTypes(), hasType))
    return emitOpError("needs an identity of the type of each result");
  if (!llvm::equal(getBody()->getArgumentTypes(), getOperandTypes()))
    return emitOpError("needs an argument of its region for each operand");
  auto yield = dyn_cast<YieldOp>(getBody()->back());
  if (!yield || !llvm::equal(yield.getOperandTypes(), getResultTypes()))
    return emitOpError("must end with a tospirv.yield of its results");
  for (Operation &op : *getBody())
    if (!isMemoryEffectFree(&op))
      return op.emitOpError("has effects, which a merge of states cannot");
  return success();
}

ValueRange tospirv::buildCombination(OpBuilder &builder, Location loc,
                                     ValueRange accumulators, ValueRange terms,
                                     ArrayRef<Attribute> identity,
                                     MergeFn merge, bool isOrdered) {
  auto op =
      CombineOp::create(builder, loc, accumulators.getTypes(), accumulators,
                        terms, builder.getArrayAttr(identity), isOrdered);
  OpBuilder::InsertionGuard guard(builder);
  ValueRange states =
      builder
          .createBlock(&op.getMerge(), {}, op->getOperandTypes(),
                       SmallVector<Location>(op->getNumOperands(), loc))
          ->getArguments();
  YieldOp::create(builder, loc,
                  merge(builder, states.take_front(terms.size()),
                        states.drop_front(terms.size())));
  return op.getResults();
}
