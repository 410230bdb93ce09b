//===- Descriptions.cpp - What a launch does, for profiles ----------------===//

#include "Compiler/Kernels/Descriptions.h"

#include "Compiler/IR/Checks.h"
#include "Compiler/IR/Dialect.h"
#include "Compiler/IR/ScatterOps.h"
#include "Compiler/IR/Types.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/ViewLikeInterface.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::tospirv;

/// A list of ops or of arrays is cut off here, so that a row of a profile stays
/// readable, and a kernel of thousands of ops does not bloat the manifest.
static constexpr size_t kMaxListed = 8;

//===----------------------------------------------------------------------===//
// Counting operations
//===----------------------------------------------------------------------===//

static int64_t countScalars(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.getNumElements() : 1;
}

/// Returns the arithmetic operations in one execution of `op`. Casts,
/// comparisons and arithmetic on indices are not counted.
static int64_t countOperations(Operation *op) {
  if (op->getNumResults() == 0 ||
      getElementTypeOrSelf(op->getResult(0)).isIndex())
    return 0;
  if (auto contraction = dyn_cast<vector::ContractionOp>(op)) {
    SmallVector<int64_t> bounds;
    contraction.getIterationBounds(bounds);
    return 2 * llvm::product_of(bounds);
  }
  if (isa<vector::ReductionOp, vector::MultiDimReductionOp>(op))
    return countScalars(op->getOperand(0).getType());
  int64_t scalars = countScalars(op->getResult(0).getType());
  if (isa<math::FmaOp, vector::FMAOp, vector::OuterProductOp>(op))
    return 2 * scalars;
  using namespace arith;
  bool computes =
      isa_and_present<math::MathDialect>(op->getDialect()) ||
      isa<AddFOp, SubFOp, MulFOp, DivFOp, RemFOp, NegFOp, MaximumFOp,
          MinimumFOp, MaxNumFOp, MinNumFOp, AddIOp, SubIOp, MulIOp, DivSIOp,
          DivUIOp, RemSIOp, RemUIOp, MaxSIOp, MaxUIOp, MinSIOp, MinUIOp,
          complex::AddOp, complex::SubOp, complex::MulOp, complex::DivOp>(op);
  return computes ? scalars : 0;
}

namespace {
/// Builds, on the host, the number of operations in the regions of `owner`.
/// Both branches of an `scf.if` count.
class OperationCounter {
public:
  OperationCounter(Operation *owner, IndexArithmetic &math)
      : owner(owner), math(math) {}

  /// Returns the count if `runs` invocations or iterations each run the
  /// regions, or null if it depends on what the device computes.
  Value count(Value runs) {
    total = math.constant(0);
    visit(owner, runs);
    return total;
  }

private:
  Value getOnHost(Value value) {
    if (!value.getType().isIndex())
      return nullptr;
    if (std::optional<int64_t> constant = getConstantIntValue(value))
      return math.constant(*constant);
    // Whatever else the host has may be an element of a tensor on the device.
    Operation *definition = value.getDefiningOp();
    return owner->isAncestor(value.getParentRegion()->getParentOp()) ||
                   isa_and_present<tensor::ExtractOp, CheckedOp>(definition)
               ? nullptr
               : value;
  }

  /// Returns how often the regions of `op` run if it does so `runs` times, or
  /// null if that is not known.
  Value countRegionRuns(Operation *op, Value runs) {
    auto loop = dyn_cast<scf::ForOp>(op);
    if (!loop || !runs)
      return isa<LoopLikeOpInterface, linalg::LinalgOp>(op) ? nullptr : runs;
    Value lower = getOnHost(loop.getLowerBound()),
          upper = getOnHost(loop.getUpperBound()),
          step = getOnHost(loop.getStep());
    if (!lower || !upper || !step)
      return nullptr;
    step = math.max(step, math.constant(1));
    return math.mul(runs, math.countTrips(lower, upper, step));
  }

  void visit(Operation *parent, Value runs) {
    int64_t own = 0;
    for (Region &region : parent->getRegions())
      for (Operation &op : region.getOps()) {
        own += countOperations(&op);
        if (op.getNumRegions() != 0)
          visit(&op, countRegionRuns(&op, runs));
      }
    if (own != 0 && total)
      total =
          runs ? math.add(total, math.mul(runs, math.constant(own))) : nullptr;
  }

  Operation *owner;
  IndexArithmetic &math;
  Value total;
};
} // namespace

//===----------------------------------------------------------------------===//
// Text
//===----------------------------------------------------------------------===//

static std::string joinFirst(ArrayRef<std::string> items) {
  return llvm::join(items.take_front(kMaxListed), ", ") +
         (items.size() > kMaxListed ? ", ..." : "");
}

/// Returns the name that the program has for `op`. That of a generic or a
/// launch says little, so its arithmetic follows: `linalg.generic(addf, exp)`.
static std::string getName(Operation *op) {
  std::string name = getWrittenName(op).str();
  if (!isa<gpu::LaunchOp>(op) &&
      !llvm::is_contained({linalg::GenericOp::getOperationName(),
                           linalg::MapOp::getOperationName(),
                           linalg::ReduceOp::getOperationName()},
                          name))
    return name;
  SetVector<StringRef> inner;
  op->walk([&](Operation *nested) {
    if (countOperations(nested) != 0)
      inner.insert(nested->getName().stripDialect());
  });
  if (inner.empty())
    return name;
  return name + "(" + joinFirst(llvm::to_vector_of<std::string>(inner)) + ")";
}

/// As in messages, the file has no folder. A front end that gives no file may
/// give a name, such as that of a layer.
static std::string getPosition(Location loc) {
  std::string position = locateMessage(loc, "");
  if (auto name = loc->findInstanceOf<NameLoc>(); name && position.empty())
    return name.getName().str();
  return StringRef(position).rtrim(": ").str();
}

/// Returns the types of `arrays`, and appends the value of each `?` to `sizes`.
static std::string listTypes(ArrayRef<Value> arrays, ShapeResolver &shapes,
                             SmallVectorImpl<Value> &sizes) {
  SmallVector<std::string> types(arrays.size());
  for (auto [array, text] : llvm::zip(arrays.take_front(kMaxListed), types)) {
    auto type = cast<ShapedType>(array.getType());
    llvm::raw_string_ostream stream(text);
    for (auto [dim, size] : llvm::enumerate(type.getShape())) {
      if (ShapedType::isStatic(size)) {
        stream << size << 'x';
        continue;
      }
      stream << "?x";
      sizes.push_back(shapes.getSizes(array)[dim]);
    }
    stream << type.getElementType();
  }
  return joinFirst(types);
}

//===----------------------------------------------------------------------===//
// Descriptions
//===----------------------------------------------------------------------===//

namespace {
/// Collects the parts of a description, which goes in front of `place`.
struct Description {
  Description(Operation *place, ShapeResolver &shapes)
      : builder(place), math(builder, place->getLoc()), shapes(shapes),
        bytes(math.constant(0)) {}

  Value countElements(Value array) {
    return math.product(shapes.getSizes(array));
  }

  /// Adds `array` to `list`, and `count` of its elements to the traffic.
  void addArray(SmallVectorImpl<Value> &list, Value array, Value count) {
    list.push_back(array);
    Value size = math.constant(getStorageSize(getElementTypeOrSelf(array)));
    bytes = math.add(bytes, math.mul(count, size));
  }

  /// `flops` is null if it is unknown.
  void build(Location loc, ArrayRef<std::string> names, Value flops) {
    SmallVector<Value> sizes;
    std::string types = listTypes(inputs, shapes, sizes);
    types += inputs.empty() ? "-> " : " -> ";
    types += listTypes(outputs, shapes, sizes);
    DescribeOp::create(builder, loc, getPosition(loc), joinFirst(names),
                       StringRef(types).rtrim(),
                       flops ? flops : math.constant(0), bytes, sizes);
  }

  OpBuilder builder;
  IndexArithmetic math;
  ShapeResolver &shapes;
  SmallVector<Value> inputs, outputs;
  Value bytes;
};

/// For each tensor, its uses in a group, each with the member that it is in.
using Uses =
    llvm::MapVector<Value, SmallVector<std::pair<OpOperand *, Operation *>>>;
} // namespace

/// Whether the elements of `tensor` are in memory.
static bool isStored(Value tensor) {
  SplatElementsAttr splat;
  return !tensor.getDefiningOp<tensor::EmptyOp>() &&
         !matchPattern(tensor, m_Constant(&splat));
}

/// Returns how many elements of `tensor` a group reads, or null if none. That
/// is all of them, unless it only takes slices or gathers, as from a table.
static Value countRead(Value tensor, const Uses &uses, Description &into) {
  IndexArithmetic &math = into.math;
  Value all = into.countElements(tensor), sum;
  const auto *found = uses.find(tensor);
  if (found == uses.end())
    return all;
  for (auto [use, member] : found->second) {
    auto generic = dyn_cast<linalg::GenericOp>(member);
    Value part;
    if (generic && use->getOwner() != member)
      part = math.product(into.shapes.getLoopSizes(member));
    else if (isa<tensor::ExtractSliceOp>(member))
      part = into.countElements(member->getResult(0));
    else if (isa<ReshapeOp, tensor::CastOp, tensor::CollapseShapeOp,
                 tensor::ExpandShapeOp>(member))
      part = countRead(member->getResult(0), uses, into);
    else if (!generic || generic.payloadUsesValueFromOperand(use))
      return all;
    if (part)
      sum = sum ? math.add(sum, part) : part;
  }
  return sum && sum != all ? math.min(sum, all) : sum;
}

/// Returns the array from outside `owner` that `value` is a view of, or null.
static Value findHostArray(Operation *owner, Value value) {
  while (value && owner->isAncestor(value.getParentRegion()->getParentOp())) {
    auto view = value.getDefiningOp<ViewLikeOpInterface>();
    value = view ? view.getViewSource() : nullptr;
  }
  return value && isa<MemRefType, RankedTensorType>(value.getType()) ? value
                                                                     : nullptr;
}

/// Adds the whole of each memref that `ops` read or write, and of each tensor
/// that a launch among them reads. A scatter touches only as many elements as
/// it has updates.
static void addAccessedArrays(ArrayRef<Operation *> ops, Description &into) {
  SetVector<Value> read, written;
  for (Operation *owner : ops)
    owner->walk([&](Operation *op) {
      bool extracts = isa<tensor::ExtractOp>(op) && isa<gpu::LaunchOp>(owner);
      for (Value operand : op->getOperands()) {
        if (!extracts && !isa<MemRefType>(operand.getType()))
          continue;
        Value array = findHostArray(owner, operand);
        if (array && (extracts || hasEffect<MemoryEffects::Read>(op, operand)))
          read.insert(array);
        if (array && hasEffect<MemoryEffects::Write>(op, operand))
          written.insert(array);
      }
    });
  auto countAccessed = [&](Value array) {
    auto scatter = dyn_cast<UpdateOp>(ops.back());
    if (!scatter || array != scatter.getTarget())
      return into.countElements(array);
    return into.math.mul(
        into.countElements(scatter.getKeys()),
        into.math.product(
            into.shapes.getSizes(scatter.getUpdates()).drop_front()));
  };
  for (Value array : read)
    into.addArray(into.inputs, array, countAccessed(array));
  for (Value array : written)
    into.addArray(into.outputs, array, countAccessed(array));
}

void tospirv::describeGroup(ArrayRef<Operation *> ops, Operation *root,
                            ValueRange results, ShapeResolver &shapes) {
  Description description(ops.back(), shapes);
  IndexArithmetic &math = description.math;
  SmallVector<std::string> names;
  Uses uses;
  // The arithmetic of a root from another dialect is not in its regions.
  Value flops =
      isa<KernelRootOpInterface>(root) && !isa<linalg::GenericOp>(root)
          ? nullptr
          : math.constant(0);
  for (Operation *op : ops) {
    std::string name = getName(op);
    if (!isa<tensor::EmptyOp>(op) && names.size() <= kMaxListed &&
        !llvm::is_contained(names, name))
      names.push_back(std::move(name));
    op->walk([&](Operation *nested) {
      for (OpOperand &use : nested->getOpOperands())
        if (isa<TensorType>(use.get().getType()))
          uses[use.get()].emplace_back(&use, op);
    });
    if (!flops || !isa<linalg::GenericOp>(op))
      continue;
    Value own =
        OperationCounter(op, math).count(math.product(shapes.getLoopSizes(op)));
    flops = own ? math.add(flops, own) : nullptr;
  }

  DenseSet<Operation *> members(llvm::from_range, ops);
  for (Value tensor : llvm::make_first_range(uses))
    if (!members.contains(tensor.getDefiningOp()) && isStored(tensor))
      if (Value count = countRead(tensor, uses, description))
        description.addArray(description.inputs, tensor, count);
  for (Value result : results)
    description.addArray(description.outputs, result,
                         description.countElements(result));
  addAccessedArrays(ops, description);
  description.build(root->getLoc(), names, flops);
}

void tospirv::describeLaunch(gpu::LaunchOp launch, ShapeResolver &shapes) {
  Description description(launch, shapes);
  addAccessedArrays(launch.getOperation(), description);
  Value invocations = description.math.product(
      {launch.getGridSizeX(), launch.getGridSizeY(), launch.getGridSizeZ(),
       launch.getBlockSizeX(), launch.getBlockSizeY(), launch.getBlockSizeZ()});
  description.build(
      launch.getLoc(), getName(launch),
      OperationCounter(launch, description.math).count(invocations));
}
