//===- GroupAccesses.cpp - Vectors of neighbouring accesses ---------------===//
//
// The emitter loads and stores one element at a time, but a device moves
// several in one access for little more than the price of one. Each emitted
// access has a base, a constant offset and the base's alignment, so neighbours
// are easy to find. If %i is a multiple of 4,
//
//   %a = tospirv.load_element %m[%i + 0] : memref<?xf32>
//   ...
//   %d = tospirv.load_element %m[%i + 3] : memref<?xf32>
//
// becomes
//
//   %chunk = vector.load %m[%i] {alignment = 16} : memref<?xf32>, vector<4xf32>
//   %a = vector.extract %chunk[0]
//   ...
//   %d = vector.extract %chunk[3]
//
// The conversion to SPIR-V makes one instruction of such a *chunk*, as it does
// for any aligned vector. The components that it moves are called *words*.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Emit/GroupAccesses.h"

#include "Compiler/IR/PassBase.h"
#include "Compiler/IR/Types.h"
#include "Compiler/Strategy/Workload.h"
#include "ConvertToSPIRV/Vector/VectorToSPIRV.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tospirv;

/// Every device can load and store words of this size.
static constexpr int64_t kMinWordBytes = 4;
/// The longest vector that every device has.
static constexpr int64_t kMaxChunkWords = 4;

namespace {
/// A load or store at a constant distance from a position shared with others.
struct Access {
  Operation *op;
  int64_t offset;
};

/// The loads, or the stores, of one array in one block that have the same
/// `base`. That is null if their positions are constants.
struct Neighbours {
  Value memref, base;
  /// A power of two that divides the base.
  int64_t alignment = 1;
  SmallVector<Access> accesses;
};

/// The `length` elements that start `offset` after the base.
struct Chunk {
  int64_t offset, length, wordBytes;
};

class Grouper {
public:
  Grouper(func::FuncOp body, const Machine &machine)
      : body(body), machine(machine), builder(body.getContext()) {}
  void run();

private:
  void findVarying(Operation *op);
  Value buildAddress(Operation *access, Value base, int64_t offset);
  void lowerTheRest();
  void divide(const Neighbours &group, int64_t bytes, int64_t wordBytes);
  void mergeLoads(const Neighbours &group, Chunk chunk);
  void mergeStores(const Neighbours &group, Chunk chunk);
  template <typename Op>
  Op annotate(Op access, Chunk chunk);

  func::FuncOp body;
  const Machine &machine;
  OpBuilder builder;
  /// The values that may differ between lanes.
  DenseSet<Value> varying;
  DenseMap<int64_t, Value> constants;
};
} // namespace

static int64_t getElementBytes(Value memref) {
  return getStorageSize(getElementTypeOrSelf(memref));
}

/// Records whether the values that `op` defines may differ between lanes. This
/// only steers the choice of a word size, so it may be wrong. It is called on
/// ops in order, since a program's arithmetic may be too deep to recurse on.
void Grouper::findVarying(Operation *op) {
  if (auto loop = dyn_cast<scf::ForOp>(op);
      loop && varying.contains(loop.getLowerBound()))
    varying.insert_range(loop.getBody()->getArguments());
  if (isa<gpu::LaneIdOp, gpu::SubgroupIdOp, gpu::ThreadIdOp>(op) ||
      llvm::any_of(op->getOperands(),
                   [&](Value operand) { return varying.contains(operand); }))
    varying.insert_range(op->getResults());
}

/// Builds `base + offset` before `access`. The base may be null.
Value Grouper::buildAddress(Operation *access, Value base, int64_t offset) {
  builder.setInsertionPoint(access);
  if (base && offset == 0)
    return base;
  Value &constant = constants[offset];
  if (!constant) {
    auto atStart = OpBuilder::atBlockBegin(&body.front());
    constant = arith::ConstantIndexOp::create(atStart, body.getLoc(), offset);
  }
  return base ? arith::AddIOp::create(builder, access->getLoc(), base, constant)
              : constant;
}

/// Tells the conversion what it needs to make `access` one instruction.
template <typename Op>
Op Grouper::annotate(Op access, Chunk chunk) {
  access.setAlignment(chunk.length * getElementBytes(access.getBase()));
  access->setDiscardableAttr(kWordSizeAttrName,
                             builder.getI64IntegerAttr(chunk.wordBytes));
  return access;
}

void Grouper::mergeLoads(const Neighbours &group, Chunk chunk) {
  Operation *first = group.accesses.front().op;
  Location loc = first->getLoc();
  Value address = buildAddress(first, group.base, chunk.offset);
  auto type = VectorType::get(chunk.length, getElementTypeOrSelf(group.memref));
  Value vector = annotate(
      vector::LoadOp::create(builder, loc, type, group.memref, address), chunk);
  for (const Access &access : group.accesses)
    IRRewriter(access.op).replaceOpWithNewOp<vector::ExtractOp>(
        access.op, vector, access.offset - chunk.offset);
}

void Grouper::mergeStores(const Neighbours &group, Chunk chunk) {
  Operation *last = group.accesses.back().op;
  Location loc = last->getLoc();
  Value address = buildAddress(last, group.base, chunk.offset);
  SmallVector<Value> elements(chunk.length);
  for (const Access &access : group.accesses)
    elements[access.offset - chunk.offset] =
        cast<StoreElementOp>(access.op).getValue();
  Value vector = vector::FromElementsOp::create(
      builder, loc, VectorType::get(chunk.length, elements.front().getType()),
      elements);
  annotate(vector::StoreOp::create(builder, loc, vector, group.memref, address),
           chunk);
  for (const Access &access : group.accesses)
    access.op->erase();
}

/// Divides the accesses of `group` among aligned chunks of `bytes`. Merges
/// those that use enough of their chunk, and tries the rest with half the size.
void Grouper::divide(const Neighbours &group, int64_t bytes,
                     int64_t wordBytes) {
  int64_t length = bytes / getElementBytes(group.memref);
  if (bytes < kMinWordBytes || length < 2 || group.accesses.size() < 2)
    return;
  if (group.alignment < length)
    return divide(group, bytes / 2, wordBytes);

  llvm::MapVector<int64_t, Neighbours> parts;
  for (const Access &access : group.accesses) {
    Neighbours &part = parts[llvm::divideFloorSigned(access.offset, length)];
    part.memref = group.memref;
    part.base = group.base;
    part.alignment = group.alignment;
    part.accesses.push_back(access);
  }
  bool areLoads = isa<LoadElementOp>(group.accesses.front().op);
  for (const auto &[position, part] : parts) {
    llvm::SmallDenseSet<int64_t> offsets;
    for (const Access &access : part.accesses)
      offsets.insert(access.offset);
    int64_t used = offsets.size();
    Chunk chunk{position * length, length, wordBytes};
    // A store must write its whole chunk, but a load may read more than it
    // needs. If it uses over half, it passes the array's end by less than half
    // a chunk, which is within the padding that every array has.
    if (areLoads && 2 * used > length)
      mergeLoads(part, chunk);
    else if (!areLoads && used == length && std::ssize(part.accesses) == length)
      mergeStores(part, chunk);
    else
      divide(part, bytes / 2, wordBytes);
  }
}

/// Makes plain loads and stores of the accesses that have not been merged.
void Grouper::lowerTheRest() {
  body.walk([&](LoadElementOp op) {
    Value address = buildAddress(op, op.getBase(), op.getOffsetAttr().getInt());
    IRRewriter(op).replaceOpWithNewOp<memref::LoadOp>(op, op.getMemref(),
                                                      address);
  });
  body.walk([&](StoreElementOp op) {
    Value address = buildAddress(op, op.getBase(), op.getOffsetAttr().getInt());
    IRRewriter(op).replaceOpWithNewOp<memref::StoreOp>(op, op.getValue(),
                                                       op.getMemref(), address);
  });
}

void Grouper::run() {
  using Key = std::tuple<Block *, int64_t, OperationName, Value, Value>;
  llvm::MapVector<Key, Neighbours> groups;
  // Accesses must not move past a barrier, so this counts those before each.
  int64_t barriers = 0;
  auto add = [&](auto access) {
    Value memref = access.getMemref(), base = access.getBase();
    if (!mayMergeAccesses(getElementTypeOrSelf(memref)))
      return;
    Neighbours &group =
        groups[{access->getBlock(), barriers, access->getName(), memref, base}];
    group.memref = memref;
    group.base = base;
    group.alignment = access.getAlignmentAttr().getInt();
    group.accesses.push_back({access, access.getOffsetAttr().getInt()});
  };
  body.walk<WalkOrder::PreOrder>([&](Operation *op) {
    findVarying(op);
    barriers += isa<gpu::BarrierOp>(op) ? 1 : 0;
    TypeSwitch<Operation *>(op).Case<LoadElementOp, StoreElementOp>(add);
  });

  // Some machines load cheaply when all lanes have the same address. For such a
  // load, taking a 64-bit word apart costs more than it saves. All sizes are
  // chosen first, since merging erases loads that may be the base of a group.
  SmallVector<int64_t> wordBytes;
  for (const auto &[key, group] : groups)
    wordBytes.push_back(machine.uniformWord > 0 && !varying.contains(group.base)
                            ? kMinWordBytes
                            : machine.wordBytes);
  for (auto [entry, bytes] : llvm::zip(groups, wordBytes))
    divide(entry.second, kMaxChunkWords * bytes, bytes);
  lowerTheRest();
}

void tospirv::groupAccesses(func::FuncOp body, const Machine &machine) {
  Grouper(body, machine).run();
}
