//===- Outliner.cpp - Ops to kernels --------------------------------------===//
//
// Only storage and integers can pass from the host to a kernel. So the body of
// a kernel rebuilds each array from those. For a `%x : tensor<?x4xf32>`:
//
//   func.func @body(%flat: memref<?xf32>, %rows: index) {
//     %view = memref.reinterpret_cast %flat to sizes: [%rows, 4], ...
//     %x = tospirv.as_tensor %view
//     ...the ops, unchanged...
//     bufferization.materialize_in_destination %result in writable %out
//   }
//
//===----------------------------------------------------------------------===//

#include "Compiler/Kernels/Outliner.h"

#include "Compiler/Analysis/Aliasing.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Equivalence.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/Inputs.h"
#include "Compiler/IR/PassBase.h"
#include "Compiler/IR/Types.h"
#include "Compiler/IR/Views.h"
#include "ConvertToSPIRV/IndexArithmetic.h"
#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::tospirv;

namespace {
/// Fills a kernel's `@body`, adding an argument for each host value it needs.
class BodyBuilder {
public:
  BodyBuilder(func::FuncOp body, ShapeResolver &shapes)
      : entry(body.addEntryBlock()), builder(entry, entry->end()),
        shapes(shapes) {}

  LogicalResult copy(Operation *op);
  void store(Value tensor, Value memref);
  OpBuilder &getBuilder() { return builder; }
  ArrayRef<Value> getHostArguments() const { return hostArguments; }

private:
  /// Returns the counterpart in the kernel of a value of the host.
  Value capture(Value value);
  Value addArgument(Value onHost, Type type);
  Value captureStorage(Value array);
  Value captureView(Value array, MemRefType type);

  Block *entry;
  OpBuilder builder;
  ShapeResolver &shapes;
  IRMapping mapping;
  DenseMap<llvm::PointerUnion<Value, Attribute>, Value> storage;
  SmallVector<Value> hostArguments;
};
} // namespace

Value BodyBuilder::addArgument(Value onHost, Type type) {
  hostArguments.push_back(onHost);
  return entry->addArgument(type, onHost.getLoc());
}

/// Returns the argument, a flat memref, for the storage of a dense array.
/// Arrays with the same storage get the same argument, because a driver may
/// assume that two arguments do not overlap.
Value BodyBuilder::captureStorage(Value array) {
  while (Operation *op = array.getDefiningOp()) {
    if (!isa<ReshapeOp, AsMemRefOp>(op))
      break;
    array = op->getOperand(0);
  }
  auto global = array.getDefiningOp<memref::GetGlobalOp>();
  Value &flat = global ? storage[global.getNameAttr()] : storage[array];
  if (!flat) {
    auto type = cast<ShapedType>(array.getType());
    flat = addArgument(array, MemRefType::get(type.hasStaticShape()
                                                  ? type.getNumElements()
                                                  : ShapedType::kDynamic,
                                              type.getElementType()));
  }
  return flat;
}

/// Rebuilds `array` as a view of `type` on its storage.
Value BodyBuilder::captureView(Value array, MemRefType type) {
  Location loc = array.getLoc();
  IndexArithmetic math(builder, loc);
  const Layout &layout = shapes.getLayout(array);
  auto captureAll = [&](ArrayRef<Value> values) {
    return llvm::map_to_vector(values, [&](Value v) { return capture(v); });
  };
  bool isView = isMemRefView(array.getDefiningOp());
  Value flat = captureStorage(isView ? layout.base : array);
  if (Attribute space = type.getMemorySpace())
    flat.setType(MemRefType::Builder(cast<MemRefType>(flat.getType()))
                     .setMemorySpace(space));
  SmallVector<Value> sizes = captureAll(layout.sizes);
  SmallVector<Value> strides =
      isView ? captureAll(layout.strides) : math.getRowMajorStrides(sizes);
  Value offset = isView ? capture(layout.offset) : math.constant(0);

  return buildView(builder, loc, type, {sizes, flat, offset, strides});
}

/// Whether `value` is the element of a 0-d tensor, a *box*. That is how
/// PlaceScalars gives an op a scalar operand that the host does not have.
static bool isBoxedScalar(Value value) {
  auto extract = value.getDefiningOp<tensor::ExtractOp>();
  return extract && extract.getIndices().empty();
}

Value BodyBuilder::capture(Value value) {
  if (Value known = mapping.lookupOrNull(value))
    return known;
  Operation *definition = value.getDefiningOp();
  Value result;
  if (auto tensor = dyn_cast<RankedTensorType>(value.getType())) {
    result = buildTensorView(
        builder, value.getLoc(),
        isa_and_present<AsTensorOp>(definition)
            ? capture(definition->getOperand(0))
            : captureView(value, MemRefType::get(tensor.getShape(),
                                                 tensor.getElementType())));
  } else if (auto memref = dyn_cast<MemRefType>(value.getType())) {
    // A reshape to a memref stands for flat storage, accessed by element.
    result = isa_and_present<ReshapeOp>(definition)
                 ? captureStorage(value)
                 : captureView(value, memref);
  } else if (matchPattern(value, m_Constant())) {
    result = builder.clone(*definition)->getResult(0);
  } else if (isBoxedScalar(value)) {
    result = tensor::ExtractOp::create(builder, value.getLoc(),
                                       capture(definition->getOperand(0)));
  } else {
    result = addArgument(value, value.getType());
  }
  mapping.map(value, result);
  return result;
}

LogicalResult BodyBuilder::copy(Operation *op) {
  for (Value value : getInputs(op)) {
    Type type = value.getType();
    if (!isa<TensorType, MemRefType>(type) && !isHostInteger(type) &&
        !matchPattern(value, m_Constant()) && !isBoxedScalar(value))
      return emitError(value.getLoc())
             << "a value of type " << type
             << " cannot pass from the host to a kernel; compute it inside a "
                "loop, a Linalg body or a gpu.launch";
    capture(value);
  }
  builder.clone(*op, mapping);
  return success();
}

void BodyBuilder::store(Value tensor, Value memref) {
  buildStore(builder, tensor.getLoc(), mapping.lookup(tensor), capture(memref));
}

/// Marks the arguments of `body` that may be the same array at run time, as
/// when control flow on the host chooses one of them.
static void markAliases(func::FuncOp body, ArrayRef<Value> arguments) {
  for (auto [number, argument] : llvm::enumerate(arguments))
    if (isa<MemRefType>(argument.getType()) &&
        llvm::any_of(arguments, [&, argument = argument](Value other) {
          return other != argument && isa<MemRefType>(other.getType()) &&
                 mayAlias(argument, other);
        }))
      body.setArgAttr(number, kAliasedAttrName,
                      UnitAttr::get(body.getContext()));
}

/// Whether `body` accesses memory in a way that GuardFaults does not check to
/// the element: with an op that it does not know, such as one of another
/// dialect, or through a view that control flow has chosen.
static bool hasUnguardedAccess(func::FuncOp body) {
  return contains(body, [&](Operation *op) {
    if (op == body || op->getParentOp() == body || getElementAccess(op) ||
        isMemRefView(op) || isa<memref::DimOp, memref::ViewOp>(op))
      return false;
    return llvm::any_of(op->getOperandTypes(), llvm::IsaPred<MemRefType>);
  });
}

KernelOp Outliner::intern(KernelOp kernel, Operation *user) {
  llvm::hash_code hash = hashContents(kernel);
  for (KernelOp known : kernels[hash]) {
    if (haveSameContents(known, kernel)) {
      kernel.erase();
      return known;
    }
  }
  ++numKernels;
  symbols.insert(kernel, user->getParentOfType<func::FuncOp>()->getIterator());
  return kernels[hash].emplace_back(kernel);
}

void Outliner::eraseUnusedKernels() {
  DenseSet<StringRef> used;
  symbols.getOp()->walk(
      [&](LaunchOp launch) { used.insert(launch.getKernel()); });
  for (auto &alike : llvm::make_second_range(kernels))
    for (KernelOp kernel : alike)
      if (!used.contains(kernel.getSymName()))
        symbols.erase(kernel);
  kernels.clear();
}

FailureOr<SmallVector<Value>> Outliner::outline(ArrayRef<Operation *> ops,
                                                ValueRange results,
                                                StringRef kind,
                                                ShapeResolver &shapes) {
  Location loc = ops.back()->getLoc();
  OpBuilder builder(loc.getContext());
  OwningOpRef<KernelOp> kernel =
      KernelOp::create(builder, loc, (kind + "_" + Twine(numKernels)).str());
  builder.setInsertionPointToEnd(kernel->getBody());
  auto function = func::FuncOp::create(builder, loc, KernelOp::kBodyName,
                                       builder.getFunctionType({}, {}));
  BodyBuilder body(function, shapes);
  for (Operation *op : ops)
    if (failed(body.copy(op)))
      return failure();
  // What is left of these is in workgroup or private memory.
  SetVector<Operation *> globals;
  function.walk([&](memref::GetGlobalOp use) {
    globals.insert(symbols.lookup(use.getName()));
  });
  for (Operation *global : globals)
    builder.clone(*global);

  builder.setInsertionPoint(ops.back());
  SmallVector<Value> arrays;
  for (Value result : results) {
    arrays.push_back(buildAlloc(builder, loc,
                                cast<ShapedType>(result.getType()),
                                shapes.getSizes(result)));
    body.store(result, arrays.back());
  }
  func::ReturnOp::create(body.getBuilder(), loc);
  function.setType(
      builder.getFunctionType(function.front().getArgumentTypes(), {}));

  markAliases(function, body.getHostArguments());
  kernel->setUnguarded(hasUnguardedAccess(function));
  LaunchOp::create(builder, loc,
                   intern(kernel.release(), ops.back()).getSymName(),
                   body.getHostArguments());
  for (Value &array : arrays)
    array = buildTensorView(builder, loc, array);
  return arrays;
}
