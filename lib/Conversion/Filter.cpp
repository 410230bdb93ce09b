//===- Filter.cpp - Ops that wait for a later run -------------------------===//
//
// With `filter-dialects`, casts join the converted ops to the others, and a
// later run converts the rest. That is enough for numbers and vectors, because
// the later run gives a value the same type, and the casts cancel. But some
// facts do not pass through a cast:
//
// - The type of a SPIR-V variable depends on all of its accesses, and its views
//   are removed by following it to those. Here, with `vector` left out, nothing
//   can be decided about %m yet:
//
//     %row = memref.subview %m[%i, 0] [1, 8] [1, 1]
//     %v = vector.transfer_read %row[%c0], %pad
//
// - The bound of an allocation's size is found from the ops that compute it.
// - An op may be valid only in a certain kind of function, or with a certain
//   body.
//
// So an op of a converted dialect is *held* if converting it would leave
// invalid IR, or IR that no later run could finish. A held op is treated as one
// of a dialect that the filter leaves out.
//
//===----------------------------------------------------------------------===//

#include "Conversion/Filter.h"

#include "IRUtils/HeldMemory.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/IR/BuiltinDialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "llvm/ADT/EquivalenceClasses.h"

using namespace mlir;
using namespace mlir::tospirv;

/// Returns the symbol that an attribute of `op` names, such as its callee.
static SymbolRefAttr getSymbolUse(Operation *op) {
  for (NamedAttribute attribute : op->getAttrDictionary())
    if (auto symbol = dyn_cast<SymbolRefAttr>(attribute.getValue()))
      return symbol;
  return {};
}

DenseSet<Operation *> tospirv::findExportedSymbols(Operation *anchor) {
  SymbolTableCollection symbols;
  DenseSet<Operation *> exported;
  anchor->walk([&](Operation *op) {
    SymbolRefAttr use = getSymbolUse(op);
    if (use && !isa<FlatSymbolRefAttr>(use))
      if (Operation *symbol = symbols.lookupNearestSymbolFrom(op, use))
        exported.insert(symbol);
  });
  return exported;
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

static bool isMemRef(Type type) { return isa<BaseMemRefType>(type); }

/// Returns the memrefs among the operands, results and block arguments of `op`.
static SmallVector<Value> getMemRefs(Operation *op) {
  SmallVector<Value> values(op->getOperands());
  llvm::append_range(values, op->getResults());
  for (Region &region : op->getRegions())
    for (Block &block : region)
      llvm::append_range(values, block.getArguments());
  llvm::erase_if(values, [](Value each) { return !isMemRef(each.getType()); });
  return values;
}

/// Returns the attribute in which a global states the type of its memory.
static std::optional<NamedAttribute> getDeclaredMemory(Operation *op) {
  if (isa<SymbolOpInterface>(op))
    for (NamedAttribute attribute : op->getAttrDictionary())
      if (auto type = dyn_cast<TypeAttr>(attribute.getValue());
          type && isMemRef(type.getValue()))
        return attribute;
  return std::nullopt;
}

/// Whether `type` is a memref that may leave a size, stride or offset open.
static bool isDynamic(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  return memref &&
         !(memref.hasStaticShape() && memref.getLayout().isIdentity());
}

/// Whether loads and stores can index a variable of `type` as it is declared.
static bool isPlain(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  if (!memref || isDynamic(type))
    return false;
  Type element = memref.getElementType();
  return element.isF32() || element.isInteger(32) || element.isIndex();
}

static Type withMemorySpace(BaseMemRefType type, Attribute space) {
  if (auto ranked = dyn_cast<MemRefType>(type))
    return MemRefType(MemRefType::Builder(ranked).setMemorySpace(space));
  return UnrankedMemRefType::get(type.getElementType(), space);
}

/// Returns the held form of `type` if that is a memref, and otherwise `type`.
static Type markHeld(Type type) {
  auto memref = dyn_cast<BaseMemRefType>(type);
  if (!memref || isHeldMemory(type))
    return type;
  Builder b(type.getContext());
  Attribute space = memref.getMemorySpace();
  return withMemorySpace(memref,
                         b.getDictionaryAttr(b.getNamedAttr(
                             kHeldSpaceName, space ? space : b.getUnitAttr())));
}

namespace {

/// Decides which memory is held. An op that has several memrefs, such as a view
/// or a loop, ties their types together, so memrefs and their ops are decided
/// in *groups*. A group is held if both of these are true:
///
/// - It is *blocked*: one of its ops is not converted in this run.
/// - It is *open*: its type may still change. Only a lone memref of a plain
///   type that has no atomic update is sure to keep its type.
class MemoryHolder {
public:
  explicit MemoryHolder(ConversionRoot &root) : root(root) {}

  /// Marks the held memrefs, and holds their ops. Returns whether there is one.
  bool run(ArrayRef<Operation *> ops);

private:
  /// A memref or an op.
  using Node = const void *;
  static Node getNode(Value value) { return value.getAsOpaquePointer(); }

  void addValue(Value memref);
  void addFunction(FunctionOpInterface function);
  void addOp(Operation *op);
  void addHeld(Node node) {
    blocked.push_back(node);
    open.push_back(node);
  }
  DenseSet<Node> getLeaders(ArrayRef<Node> nodes);
  bool mark(Operation *op, function_ref<bool(Node)> isHeld);

  ConversionRoot &root;
  SymbolTableCollection symbols;
  llvm::EquivalenceClasses<Node> groups;
  SmallVector<Node> blocked, open;
  /// The functions whose signatures must stay, since a call or a launch that
  /// stays agrees with them.
  DenseSet<Operation *> fixedFunctions;
  /// The memrefs with elements of under 32 bits.
  SmallVector<Value> narrow;
  bool hasNarrowAtomic = false;
  bool hasWaitingFunction = false;
};

} // namespace

static bool isNarrow(Value memref) {
  Type element = cast<BaseMemRefType>(memref.getType()).getElementType();
  return element.isIntOrFloat() && element.getIntOrFloatBitWidth() < 32;
}

void MemoryHolder::addValue(Value memref) {
  if (!isPlain(memref.getType()))
    open.push_back(getNode(memref));
  if (isNarrow(memref))
    narrow.push_back(memref);
  // Only its dialect's hook can tell how large an element is.
  Dialect &dialect =
      cast<BaseMemRefType>(memref.getType()).getElementType().getDialect();
  if (!isa<BuiltinDialect>(dialect) &&
      !root.isConverted(dialect.getNamespace()))
    addHeld(getNode(memref));
}

/// A function does not block its arguments: if it is not converted, they are
/// given their final types all the same.
void MemoryHolder::addFunction(FunctionOpInterface function) {
  hasWaitingFunction |= !root.isConverted(function);
  // Where a kernel gets a dynamic size from depends on all of its arguments.
  bool tiesArguments = llvm::any_of(function.getArgumentTypes(), isDynamic);
  for (Value memref : getMemRefs(function)) {
    addValue(memref);
    if (tiesArguments)
      groups.unionSets(function.getOperation(), getNode(memref));
    // An argument in workgroup memory, for one, is yet to become a variable.
    if (auto space = dyn_cast_or_null<spirv::StorageClassAttr>(
            cast<BaseMemRefType>(memref.getType()).getMemorySpace());
        space && space.getValue() != spirv::StorageClass::StorageBuffer)
      open.push_back(getNode(memref));
    // An argument beyond the signature is memory that the function owns, as a
    // workgroup attribution is. Only its dialect can make a variable of that.
    auto argument = cast<BlockArgument>(memref);
    if (fixedFunctions.contains(function) ||
        (argument.getOwner()->isEntryBlock() &&
         argument.getArgNumber() >= function.getNumArguments()))
      addHeld(getNode(memref));
    else if (memref.use_empty() && !root.isConverted("memref"))
      blocked.push_back(getNode(memref));
  }
}

void MemoryHolder::addOp(Operation *op) {
  SmallVector<Value> memrefs = getMemRefs(op);
  // A cast is what an earlier run has left of the accesses that it converted.
  if (memrefs.empty() || isa<UnrealizedConversionCastOp>(op))
    return;
  if (!root.isConverted(op) || !root.isConverted("memref"))
    blocked.push_back(op);
  if (memrefs.size() > 1)
    open.push_back(op);
  for (Value memref : memrefs) {
    addValue(memref);
    groups.unionSets(op, getNode(memref));
    if (hasEffect<MemoryEffects::Read>(op, memref) &&
        hasEffect<MemoryEffects::Write>(op, memref)) {
      open.push_back(op);
      hasNarrowAtomic |= isNarrow(memref);
    }
  }

  if (SymbolRefAttr use = getSymbolUse(op)) {
    // Prepare has inlined all the calls with memrefs that it could.
    Operation *symbol = symbols.lookupNearestSymbolFrom(op, use);
    if (!symbol || isa<FunctionOpInterface>(symbol)) {
      addHeld(op);
      if (symbol)
        fixedFunctions.insert(symbol);
    } else {
      groups.unionSets(op, symbol);
      open.push_back(op);
    }
  }

  if (!op->hasTrait<OpTrait::IsTerminator>())
    return;
  open.push_back(op);
  for (Block *successor : op->getSuccessors())
    for (Value argument : successor->getArguments())
      if (isMemRef(argument.getType()))
        groups.unionSets(op, getNode(argument));
  if (!isa<FunctionOpInterface>(op->getParentOp())) {
    groups.unionSets(op, op->getParentOp());
  } else if (op->getNumSuccessors() == 0) {
    addHeld(op);
    fixedFunctions.insert(op->getParentOp());
  }
}

DenseSet<MemoryHolder::Node> MemoryHolder::getLeaders(ArrayRef<Node> nodes) {
  DenseSet<Node> leaders;
  for (Node node : nodes)
    leaders.insert(groups.getOrInsertLeaderValue(node));
  return leaders;
}

/// Marks the held memrefs of `op`, and returns whether it has one.
bool MemoryHolder::mark(Operation *op, function_ref<bool(Node)> isHeld) {
  bool found = false;
  for (Value memref : getMemRefs(op)) {
    if (!isHeld(getNode(memref)))
      continue;
    memref.setType(markHeld(memref.getType()));
    found = true;
  }
  if (std::optional<NamedAttribute> declared = getDeclaredMemory(op);
      declared && isHeld(op)) {
    Type type = cast<TypeAttr>(declared->getValue()).getValue();
    op->setAttr(declared->getName(), TypeAttr::get(markHeld(type)));
    found = true;
  }
  auto function = dyn_cast<FunctionOpInterface>(op);
  if (!function || !(found || fixedFunctions.contains(op)))
    return found;
  auto inputs = llvm::map_to_vector(function.getArgumentTypes(), markHeld);
  if (!function.isExternal())
    for (auto [type, argument] : llvm::zip(inputs, function.getArguments()))
      type = argument.getType();
  function.setType(function.cloneTypeWith(
      inputs, llvm::map_to_vector(function.getResultTypes(), markHeld)));
  return true;
}

bool MemoryHolder::run(ArrayRef<Operation *> ops) {
  fixedFunctions = root.exported;
  for (Operation *op : ops)
    if (!isa<FunctionOpInterface>(op))
      addOp(op);
  for (Operation *op : ops)
    if (auto function = dyn_cast<FunctionOpInterface>(op))
      addFunction(function);
  // One atomic update of a narrow element decides the type of all buffers like
  // its own. Two runs would disagree if only one of them saw it.
  if (hasNarrowAtomic && (hasWaitingFunction || !blocked.empty()))
    for (Value memref : narrow)
      addHeld(getNode(memref));

  DenseSet<Node> blockedGroups = getLeaders(blocked);
  DenseSet<Node> openGroups = getLeaders(open);
  auto isHeld = [&](Node node) {
    Node leader = groups.getOrInsertLeaderValue(node);
    return blockedGroups.contains(leader) && openGroups.contains(leader);
  };
  bool found = false;
  for (Operation *op : ops) {
    if (!mark(op, isHeld))
      continue;
    root.held.insert(op);
    found = true;
  }
  return found;
}

//===----------------------------------------------------------------------===//
// Other ops
//===----------------------------------------------------------------------===//

/// Holds the ops that compute the integers among `values`, and so on backward.
/// The counter of a loop counts as computed by the loop.
static void holdProducers(SmallVector<Value> values, ConversionRoot &root) {
  while (!values.empty()) {
    Value value = values.pop_back_val();
    Operation *op = value.getDefiningOp();
    bool isComputed = op && op->getNumRegions() == 0 && isMemoryEffectFree(op);
    if (!op) {
      op = value.getParentBlock()->getParentOp();
      isComputed = isa<LoopLikeOpInterface>(op);
    }
    if (isComputed && value.getType().isIntOrIndex() &&
        root.held.insert(op).second)
      llvm::append_range(values, op->getOperands());
  }
}

/// A size must be bounded, and a dimension constant, when the memref extension
/// gets to them.
static void holdSizes(ArrayRef<Operation *> ops, ConversionRoot &root) {
  for (Operation *op : ops)
    if (!root.isConverted(op) && (isa<ShapedDimOpInterface>(op) ||
                                  hasEffect<MemoryEffects::Allocate>(op)))
      holdProducers(op->getOperands(), root);
}

/// Whether the verifier of `op` could refuse its body once that is converted.
/// The body of a named Linalg op, such as `linalg.matmul`, must be the one that
/// its name implies. That of an atomic update may have no effect on memory, and
/// an `scf.if` with a result, for one, becomes a store and a load.
static bool restrictsBody(Operation *op) {
  OperationName name = op->getName();
  if (name.getDialectNamespace() == "linalg")
    return name.stripDialect() != "generic";
  return name.getStringRef() == "memref.generic_atomic_rmw";
}

static void holdRestrictedBodies(ArrayRef<Operation *> ops,
                                 ConversionRoot &root) {
  for (Operation *op : ops)
    if (restrictsBody(op) && !root.isConverted(op))
      op->walk([&](Operation *inner) { root.held.insert(inner); });
}

/// Holds what `op`, which is not converted, needs to stay valid.
static void holdSurroundings(Operation *op, ConversionRoot &root) {
  bool isAffine = op->getName().getDialectNamespace() == "affine";
  // A `spirv.func` is no affine scope. And converting a function changes the
  // types of all its blocks, which a branch that stays would contradict.
  if (isAffine || op->getNumSuccessors() != 0)
    if (auto function = op->getParentOfType<FunctionOpInterface>())
      root.held.insert(function);
  if (!isAffine)
    return;
  // Whether a value that is defined below the top of the scope may be an affine
  // index depends on the op that computes it.
  for (Value operand : op->getOperands())
    if (!operand.getParentRegion()
             ->getParentOp()
             ->hasTrait<OpTrait::AffineScope>())
      holdProducers({operand}, root);
}

HoldGuard::HoldGuard(ConversionRoot &root, Phase phase)
    : root(root), heldBefore(root.held) {
  SmallVector<Operation *> ops;
  root.op->walk<WalkOrder::PreOrder>([&](Operation *op) {
    ops.push_back(op);
    return isa<spirv::ModuleOp>(op) ? WalkResult::skip()
                                    : WalkResult::advance();
  });
  holdRestrictedBodies(ops, root);
  if (phase == Phase::Expand) {
    holdSizes(ops, root);
    return;
  }
  for (Operation *op : ops)
    if (!root.isConverted(op) &&
        !isa_and_nonnull<spirv::SPIRVDialect>(op->getDialect()))
      holdSurroundings(op, root);
  holdsMemory = MemoryHolder(root).run(ops);
  // More ops wait now, namely those on held memory.
  holdRestrictedBodies(ops, root);
  holdSizes(ops, root);

  SymbolTableCollection symbols;
  for (Operation *op : ops) {
    // An op and its terminators agree on their types, as do a function and the
    // ops that call or launch it.
    if (op->hasTrait<OpTrait::IsTerminator>() && op->getNumSuccessors() == 0 &&
        root.held.contains(op->getParentOp()))
      root.held.insert(op);
    if (SymbolRefAttr use = getSymbolUse(op))
      if (!isa<FlatSymbolRefAttr>(use) ||
          root.held.contains(symbols.lookupNearestSymbolFrom(op, use)))
        root.held.insert(op);
  }
}

HoldGuard::~HoldGuard() {
  root.held = std::move(heldBefore);
  if (!holdsMemory)
    return;
  AttrTypeReplacer replacer;
  replacer.addReplacement([](BaseMemRefType type) -> std::optional<Type> {
    if (!isHeldMemory(type))
      return std::nullopt;
    Attribute space =
        cast<DictionaryAttr>(type.getMemorySpace()).get(kHeldSpaceName);
    return withMemorySpace(type, isa<UnitAttr>(space) ? Attribute() : space);
  });
  replacer.recursivelyReplaceElementsIn(root.op, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}
