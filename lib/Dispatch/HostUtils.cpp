//===- HostUtils.cpp - Helpers shared by the Dispatch passes --------------===//

#include "Dispatch/HostUtils.h"

#include "Dialect/Faults.h"
#include "Dialect/Reductions.h"
#include "Dispatch/Passes.h"
#include "mlir/Conversion/MemRefToSPIRV/MemRefToSPIRV.h"
#include "llvm/ADT/SetOperations.h"

using namespace mlir;
using namespace mlir::tospirv;

bool tospirv::hasDeviceRegions(Operation *op) {
  return isa<linalg::LinalgOp, gpu::LaunchOp, tensor::PadOp,
             tensor::GenerateOp>(op);
}

SmallVector<Operation *> tospirv::getHostOps(Operation *root) {
  SmallVector<Operation *> ops;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op != root)
      ops.push_back(op);
    return hasDeviceRegions(op) ? WalkResult::skip() : WalkResult::advance();
  });
  return ops;
}

Operation *tospirv::getHostUser(OpOperand &use) {
  Operation *user = use.getOwner();
  for (Operation *op = user; !isa<func::FuncOp>(op); op = op->getParentOp())
    if (hasDeviceRegions(op))
      user = op;
  return user;
}

bool tospirv::contains(Operation *root, function_ref<bool(Operation *)> test) {
  return root
      ->walk([&](Operation *op) {
        return test(op) ? WalkResult::interrupt() : WalkResult::advance();
      })
      .wasInterrupted();
}

bool tospirv::isHostArithmetic(Operation *op) {
  using namespace arith;
  return isa<ConstantOp, AddIOp, SubIOp, MulIOp, DivSIOp, DivUIOp, RemSIOp,
             RemUIOp, CeilDivSIOp, CeilDivUIOp, FloorDivSIOp, AndIOp, OrIOp,
             XOrIOp, ShLIOp, ShRSIOp, ShRUIOp, MinSIOp, MinUIOp, MaxSIOp,
             MaxUIOp, CmpIOp, SelectOp, ExtSIOp, ExtUIOp, TruncIOp, IndexCastOp,
             IndexCastUIOp, CheckedOp>(op) &&
         llvm::all_of(op->getOperandTypes(), isHostInteger) &&
         llvm::all_of(op->getResultTypes(), isHostInteger);
}

bool tospirv::isDivision(Operation *op) {
  using namespace arith;
  return isa<CeilDivSIOp, CeilDivUIOp, DivSIOp, DivUIOp, FloorDivSIOp, RemSIOp,
             RemUIOp>(op);
}

Operation *tospirv::guardRead(Operation *read, Operation *cause, Value array,
                              ValueRange indices) {
  ImplicitLocOpBuilder builder(read->getLoc(), read);
  ShapeResolver shapes;
  SmallVector<std::pair<size_t, Value>> tests;
  Value isInside;
  for (auto [dim, index, size] :
       llvm::enumerate(indices, shapes.getSizes(array))) {
    Value test = builder.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::ult,
                                                     index, size);
    if (matchPattern(test, m_One()))
      continue;
    tests.emplace_back(dim, test);
    isInside =
        isInside ? builder.createOrFold<arith::AndIOp>(isInside, test) : test;
  }
  if (!isInside)
    return read;
  scf::IfOp branch = runOnlyIf(read, isInside);
  for (auto [dim, test] : tests)
    markResults(branch, cause, test, getOutOfBoundsProblem(dim));
  return branch;
}

/// Returns the storage class that the conversion to SPIR-V gives `type`.
static std::optional<spirv::StorageClass> getStorageClass(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  Attribute space = memref ? memref.getMemorySpace() : Attribute();
  if (auto storage = dyn_cast_if_present<spirv::StorageClassAttr>(space))
    return storage.getValue();
  auto address = dyn_cast_if_present<gpu::AddressSpaceAttr>(space);
  if (!address)
    return spirv::mapMemorySpaceToVulkanStorageClass(space);
  if (address.getValue() == gpu::AddressSpace::Workgroup)
    return spirv::StorageClass::Workgroup;
  return address.getValue() == gpu::AddressSpace::Private
             ? spirv::StorageClass::Function
             : spirv::StorageClass::StorageBuffer;
}

bool tospirv::isWorkgroupMemory(Type type) {
  return getStorageClass(type) == spirv::StorageClass::Workgroup;
}

bool tospirv::isPrivateMemory(Type type) {
  std::optional<spirv::StorageClass> storage = getStorageClass(type);
  return storage == spirv::StorageClass::Function ||
         storage == spirv::StorageClass::Private;
}

void tospirv::resolveDims(Operation *root) {
  SmallVector<ShapedDimOpInterface> dims;
  root->walk([&](ShapedDimOpInterface dim) { dims.push_back(dim); });
  // Sizes that the resolver remembers may be among the ops being replaced, so
  // none is replaced before all are resolved.
  ShapeResolver shapes;
  llvm::MapVector<Value, Value> replacements;
  for (ShapedDimOpInterface dim : dims) {
    if (!cast<ShapedType>(dim.getShapedValue().getType()).hasRank())
      continue;
    ArrayRef<Value> sizes = shapes.getSizes(dim.getShapedValue());
    OpBuilder builder(dim);
    IndexArithmetic math(builder, dim.getLoc());
    Value wanted = math.get(dim.getDimension()), size = math.constant(0);
    for (auto [position, candidate] : llvm::enumerate(sizes)) {
      Value matches = builder.createOrFold<arith::CmpIOp>(
          dim.getLoc(), arith::CmpIPredicate::eq, wanted,
          math.constant(static_cast<int64_t>(position)));
      size = builder.createOrFold<arith::SelectOp>(dim.getLoc(), matches,
                                                   candidate, size);
    }
    replacements[dim->getResult(0)] = size;
  }
  // A replacement comes before its op, so going backwards follows chains.
  for (auto [dim, size] : llvm::reverse(replacements))
    dim.replaceAllUsesWith(size);
  eraseDeadOps(root);
}

Value tospirv::buildTensorView(OpBuilder &builder, Location loc, Value memref) {
  return bufferization::ToTensorOp::create(
      builder, loc, memref::getTensorTypeFromMemRefType(memref.getType()),
      memref);
}

Value tospirv::buildMemRefView(OpBuilder &builder, Location loc, Value tensor) {
  auto type = cast<RankedTensorType>(tensor.getType());
  return bufferization::ToBufferOp::create(
      builder, loc, MemRefType::get(type.getShape(), type.getElementType()),
      tensor, /*read_only=*/true);
}

Value tospirv::buildSnapshot(OpBuilder &builder, Location loc, Value memref) {
  return buildTensorView(
      builder, loc,
      buildWritableCopy(builder, loc, buildTensorView(builder, loc, memref)));
}

Value tospirv::buildWritableCopy(OpBuilder &builder, Location loc,
                                 Value tensor) {
  Value copy = buildAlloc(builder, loc, cast<ShapedType>(tensor.getType()),
                          ShapeResolver().getSizes(tensor));
  buildStore(builder, loc, tensor, copy);
  return copy;
}

void tospirv::buildStore(OpBuilder &builder, Location loc, Value tensor,
                         Value memref) {
  bufferization::MaterializeInDestinationOp::create(
      builder, loc, TypeRange(), tensor, memref, /*restrict=*/false,
      /*writable=*/true);
}

Value tospirv::buildView(OpBuilder &builder, Location loc, MemRefType type,
                         const Layout &layout) {
  // The op must state as attributes what its type has as static.
  auto mix = [&](ArrayRef<int64_t> known, ValueRange values) {
    SmallVector<OpFoldResult> mixed = getAsOpFoldResult(values);
    for (auto [constant, entry] : llvm::zip_equal(known, mixed))
      if (ShapedType::isStatic(constant))
        entry = builder.getIndexAttr(constant);
    return mixed;
  };
  auto [staticStrides, staticOffset] = type.getStridesAndOffset();
  return memref::ReinterpretCastOp::create(
      builder, loc, type, layout.base, mix(staticOffset, layout.offset).front(),
      mix(type.getShape(), layout.sizes), mix(staticStrides, layout.strides));
}

bool tospirv::isWholeView(Value memref) {
  for (Operation *view = memref.getDefiningOp(); isMemRefView(view);
       view = view->getOperand(0).getDefiningOp())
    if (!isa<memref::AssumeAlignmentOp, memref::CastOp, memref::CollapseShapeOp,
             memref::ExpandShapeOp>(view))
      return false;
  return true;
}

void tospirv::buildReshapeCheck(OpBuilder &builder, Operation *reshape,
                                ValueRange from, ValueRange to) {
  Location loc = reshape->getLoc();
  IndexArithmetic math(builder, loc);
  Value before = math.product(from), after = math.product(to);
  buildCheck(builder, reshape,
             builder.createOrFold<arith::CmpIOp>(loc, arith::CmpIPredicate::eq,
                                                 before, after),
             "the result has another number of elements than the source");
}

RankedTensorType tospirv::getTensorType(ValueRange sizes, Value like) {
  return RankedTensorType::get(
      llvm::map_to_vector(sizes,
                          [](Value size) {
                            return getConstantIntValue(size).value_or(
                                ShapedType::kDynamic);
                          }),
      getElementTypeOrSelf(like));
}

void tospirv::replaceWithBranch(arith::SelectOp select) {
  auto yield = [](Value value) {
    return [=](OpBuilder &body, Location loc) {
      scf::YieldOp::create(body, loc, value);
    };
  };
  auto branch = IRRewriter(select).replaceOpWithNewOp<scf::IfOp>(
      select, select.getCondition(), yield(select.getTrueValue()),
      yield(select.getFalseValue()));

  // A tensor that is not chosen is discarded, with its faults. So the ops that
  // only one arm needs move into it.
  for (Block *arm : {branch.thenBlock(), branch.elseBlock()}) {
    auto isInArm = [&](Operation *user) {
      return arm->findAncestorOpInBlock(*user);
    };
    for (SmallVector<Value> needed = {arm->back().getOperand(0)};
         !needed.empty();) {
      Value value = needed.pop_back_val();
      Operation *op = value.getDefiningOp();
      if (!op || op->getBlock() != branch->getBlock() ||
          !isa<TensorType>(value.getType()) || !isMemoryEffectFree(op) ||
          !llvm::all_of(op->getUsers(), isInArm))
        continue;
      op->moveBefore(&arm->front());
      llvm::append_range(needed, op->getOperands());
    }
  }
}

bool tospirv::isOwnStorage(Value base) {
  if (Operation *op = base.getDefiningOp())
    return isa<memref::AllocOp, memref::AllocaOp, memref::GetGlobalOp,
               gpu::AllocOp, bufferization::ToBufferOp>(op);
  // The runtime refuses arguments that overlap.
  return isa<func::FuncOp>(base.getParentBlock()->getParentOp());
}

/// An allocation, an argument, or the name of a global.
using Origin = llvm::PointerUnion<Value, Attribute>;

/// Returns the arrays that `memref` may be part of; nothing if that is unknown.
static std::optional<DenseSet<Origin>> findOrigins(Value memref) {
  DenseSet<Origin> origins;
  SetVector<Value> reached;
  reached.insert(memref);
  for (size_t next = 0; next < reached.size(); ++next) {
    Value base = getBaseMemRef(reached[next]);
    Operation *op = base.getDefiningOp();
    if (!op)
      op = base.getParentBlock()->getParentOp();
    if (auto global = dyn_cast<memref::GetGlobalOp>(op)) {
      origins.insert(global.getNameAttr());
    } else if (isOwnStorage(base)) {
      origins.insert(base);
    } else if (isa<ReshapeOp>(op)) {
      reached.insert(op->getOperand(0));
    } else if (isa<arith::SelectOp>(op)) {
      reached.insert_range(op->getOperands().drop_front());
    } else if (isa<scf::ForOp, scf::IfOp, scf::IndexSwitchOp, scf::WhileOp>(
                   op)) {
      RegionBranchInverseSuccessorMapping sources;
      cast<RegionBranchOpInterface>(op).getSuccessorInputOperandMapping(
          sources);
      for (OpOperand *source : sources[base])
        reached.insert(source->get());
    } else {
      return std::nullopt;
    }
  }
  return origins;
}

/// Whether these are buffers that start apart, and that a loop only swaps.
static bool areSwappedApart(Value lhs, Value rhs) {
  auto getCarried = [](Value memref) {
    memref = getBaseMemRef(memref);
    while (auto reshape = memref.getDefiningOp<ReshapeOp>())
      memref = getBaseMemRef(reshape.getSource());
    if (auto loop = memref.getDefiningOp<scf::ForOp>())
      return loop.getTiedLoopRegionIterArg(
          loop.getTiedLoopInit(cast<OpResult>(memref)));
    return dyn_cast<BlockArgument>(memref);
  };
  DenseSet<std::pair<Value, Value>> seen;
  Block *body = nullptr;
  while (seen.insert({lhs, rhs}).second) {
    BlockArgument left = getCarried(lhs), right = getCarried(rhs);
    if (!left || !right || left.getOwner() != right.getOwner() ||
        (body && body != left.getOwner()))
      return false;
    body = left.getOwner();
    auto loop = dyn_cast<scf::ForOp>(body->getParentOp());
    if (!loop || mayAlias(loop.getTiedLoopInit(left)->get(),
                          loop.getTiedLoopInit(right)->get()))
      return false;
    lhs = loop.getTiedLoopYieldedValue(left)->get();
    rhs = loop.getTiedLoopYieldedValue(right)->get();
  }
  return true;
}

bool tospirv::mayAlias(Value lhs, Value rhs) {
  std::optional<DenseSet<Origin>> left = findOrigins(lhs),
                                  right = findOrigins(rhs);
  return (!left || !right || llvm::set_intersects(*left, *right)) &&
         !areSwappedApart(lhs, rhs);
}

/// Whether `op` may write an element through `init` that another iteration
/// reads through `input`.
static bool conflicts(Operation *op, OpOperand &input, OpOperand &init) {
  auto generic = dyn_cast<linalg::GenericOp>(op);
  if (generic && input.get() == init.get() && generic.getNumDpsInits() == 1 &&
      generic.getNumReductionLoops() == 0 &&
      generic.getMatchingIndexingMap(&input) ==
          generic.getMatchingIndexingMap(&init))
    return false;
  return mayAlias(input.get(), init.get());
}

Operation *tospirv::restateOnTensors(DestinationStyleOpInterface op) {
  OpBuilder builder(op);
  Location loc = op.getLoc();
  SmallVector<Value> operands;
  for (OpOperand &operand : op->getOpOperands()) {
    Value value = operand.get();
    if (!isa<MemRefType>(value.getType())) {
      operands.push_back(value);
      continue;
    }
    // Fusion stores a result as soon as it has it.
    bool isOverwritten =
        op.isDpsInput(&operand) &&
        llvm::any_of(op.getDpsInitsMutable(), [&](OpOperand &init) {
          return conflicts(op, operand, init);
        });
    // Invocations past an edge repeat the work of others, who may have stored
    // theirs. Only a pure body may meet such values.
    if (auto generic = dyn_cast<linalg::GenericOp>(*op))
      isOverwritten |=
          llvm::is_contained(op.getDpsInits(), value) &&
          generic.payloadUsesValueFromOperand(&operand) &&
          !llvm::all_of(llvm::make_pointer_range(*generic.getBody()), isPure);
    operands.push_back(isOverwritten ? buildSnapshot(builder, loc, value)
                                     : buildTensorView(builder, loc, value));
    // The host may carry an accumulator from one piece of a reduction to the
    // next, which takes a whole array. Otherwise this copy is fused away.
    if (isReduction(op) && op.isDpsInit(&operand) && !isWholeView(value))
      operands.back() =
          buildCopy(builder, loc, operands.back(), operands.back())
              .getResult(0);
  }
  ValueRange inits = ValueRange(operands).take_back(op.getNumDpsInits());
  Operation *restated = clone(builder, op.getOperation(), inits, operands);
  for (auto [result, memref] :
       llvm::zip_equal(restated->getResults(), op.getDpsInits()))
    buildStore(builder, loc, result, memref);
  op.erase();
  return restated;
}
