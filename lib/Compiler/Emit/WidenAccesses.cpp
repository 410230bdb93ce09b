//===- WidenAccesses.cpp - Merge neighbouring accesses --------------------===//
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
//   %view = tospirv.view %m : memref<?xf32> to memref<?xvector<4xf32>>
//   %j = arith.shrsi %i, %c2 : index
//   %wide = memref.load %view[%j]
//   %a = vector.extract %wide[0]
//   ...
//   %d = vector.extract %wide[3]
//
// The memory of a wide access is a *chunk*, and its components are *words*.
// Elements that are narrower than a word are shifted out of it, or into it.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Emit/WidenAccesses.h"

#include "Compiler/IR/PassBase.h"
#include "Compiler/IR/Types.h"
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

/// The `bytes` that start `position * bytes` after the base, in words of
/// `wordBytes`.
struct Chunk {
  int64_t bytes, wordBytes, position;
};

class Widener {
public:
  Widener(func::FuncOp body, const Machine &machine)
      : body(body), machine(machine), builder(body.getContext()) {}
  void run();

private:
  void findVarying(Operation *op);
  Value buildAddress(Operation *access, Value base, int64_t offset);
  void lowerTheRest();
  void widen(const Neighbours &group, int64_t bytes, int64_t wordBytes);
  void mergeLoads(const Neighbours &group, Chunk chunk);
  void mergeStores(const Neighbours &group, Chunk chunk);
  TypedValue<MemRefType> getView(Value memref, Chunk chunk);
  Value buildPosition(const Neighbours &group, Chunk chunk);
  Value getConstant(Type type, int64_t value);

  func::FuncOp body;
  const Machine &machine;
  OpBuilder builder;
  /// The values that may differ between lanes.
  DenseSet<Value> varying;
  DenseMap<std::pair<Value, Type>, Value> views;
  DenseMap<Attribute, Value> constants;
  DenseMap<std::tuple<Value, int64_t, Block *>, Value> wideBases;
};
} // namespace

static int64_t getElementBytes(Value memref) {
  return getStorageSize(getElementTypeOrSelf(memref));
}

/// Records whether the values that `op` defines may differ between lanes. This
/// only steers the choice of a word size, so it may be wrong. It is called on
/// ops in order, since a program's arithmetic may be too deep to recurse on.
void Widener::findVarying(Operation *op) {
  if (auto loop = dyn_cast<scf::ForOp>(op);
      loop && varying.contains(loop.getLowerBound()))
    varying.insert_range(loop.getBody()->getArguments());
  if (isa<gpu::LaneIdOp, gpu::SubgroupIdOp, gpu::ThreadIdOp>(op) ||
      llvm::any_of(op->getOperands(),
                   [&](Value operand) { return varying.contains(operand); }))
    varying.insert_range(op->getResults());
}

Value Widener::getConstant(Type type, int64_t value) {
  TypedAttr attr = builder.getIntegerAttr(type, value);
  Value &constant = constants[attr];
  if (!constant) {
    auto atStart = OpBuilder::atBlockBegin(&body.front());
    constant = arith::ConstantOp::create(atStart, body.getLoc(), attr);
  }
  return constant;
}

/// Returns `memref` as an array of chunks.
TypedValue<MemRefType> Widener::getView(Value memref, Chunk chunk) {
  Type type = getElementBytes(memref) == chunk.wordBytes
                  ? getElementTypeOrSelf(memref)
                  : builder.getIntegerType(8 * chunk.wordBytes);
  if (chunk.bytes > chunk.wordBytes)
    type = VectorType::get(chunk.bytes / chunk.wordBytes, type);
  Value &view = views[{memref, type}];
  if (!view) {
    auto atStart = OpBuilder::atBlockBegin(&body.front());
    view = ViewOp::create(atStart, memref.getLoc(),
                          MemRefType::get(ShapedType::kDynamic, type), memref);
  }
  return cast<TypedValue<MemRefType>>(view);
}

/// Builds the index of `chunk` in that view.
Value Widener::buildPosition(const Neighbours &group, Chunk chunk) {
  Location loc = group.accesses.front().op->getLoc();
  Value narrow = group.base;
  Value position = getConstant(builder.getIndexType(), chunk.position);
  if (!narrow)
    return position;
  int64_t shift = llvm::Log2_64(chunk.bytes / getElementBytes(group.memref));
  Value &wide = wideBases[{narrow, shift, builder.getBlock()}];
  if (!wide) {
    auto early = OpBuilder::atBlockBegin(builder.getBlock());
    if (narrow.getParentBlock() == builder.getBlock())
      early.setInsertionPointAfterValue(narrow);
    // The shift is signed, since only the sum of base and offset is known not
    // to be negative.
    wide = arith::ShRSIOp::create(early, loc, narrow,
                                  getConstant(narrow.getType(), shift));
  }
  return builder.createOrFold<arith::AddIOp>(loc, wide, position);
}

void Widener::mergeLoads(const Neighbours &group, Chunk chunk) {
  Location loc = group.accesses.front().op->getLoc();
  builder.setInsertionPoint(group.accesses.front().op);
  Value position = buildPosition(group, chunk);
  Value wide = memref::LoadOp::create(builder, loc,
                                      getView(group.memref, chunk), position);
  Type type = getElementTypeOrSelf(group.memref);
  int64_t size = getElementBytes(group.memref);

  // `getPart` returns the `bytes` from byte `start` of the chunk on. A word of
  // 64 bits is first cut in halves, so that narrower parts need only 32-bit
  // shifts.
  DenseMap<std::pair<int64_t, int64_t>, Value> parts;
  std::function<Value(int64_t, int64_t)> getPart = [&](int64_t start,
                                                       int64_t bytes) -> Value {
    if (bytes == chunk.bytes)
      return wide;
    if (Value known = parts.lookup({start, bytes}))
      return known;
    Value part;
    if (bytes == chunk.wordBytes) {
      part = vector::ExtractOp::create(builder, loc, wide, start / bytes);
    } else {
      int64_t outer = bytes < kMinWordBytes ? kMinWordBytes : chunk.wordBytes;
      part = getPart(start - start % outer, outer);
      part = builder.createOrFold<arith::ShRUIOp>(
          loc, part, getConstant(part.getType(), start % outer * 8));
      unsigned bits = bytes == size ? type.getIntOrFloatBitWidth() : 8 * bytes;
      part = arith::TruncIOp::create(builder, loc, builder.getIntegerType(bits),
                                     part);
    }
    return parts[{start, bytes}] = part;
  };
  for (const Access &access : group.accesses) {
    builder.setInsertionPoint(access.op);
    Value element =
        getPart(access.offset * size - chunk.position * chunk.bytes, size);
    if (element.getType() != type)
      element = arith::BitcastOp::create(builder, loc, type, element);
    access.op->getResult(0).replaceAllUsesWith(element);
    access.op->erase();
  }
}

void Widener::mergeStores(const Neighbours &group, Chunk chunk) {
  Location loc = group.accesses.back().op->getLoc();
  builder.setInsertionPoint(group.accesses.back().op);
  TypedValue<MemRefType> view = getView(group.memref, chunk);
  Type wideType = view.getType().getElementType();
  Type wordType = getElementTypeOrSelf(wideType);
  int64_t size = getElementBytes(group.memref);
  SmallVector<Value, 4> words(chunk.bytes / chunk.wordBytes, Value());
  for (const Access &access : group.accesses) {
    int64_t start = access.offset * size - chunk.position * chunk.bytes;
    Value element = cast<StoreElementOp>(access.op).getValue();
    if (size < chunk.wordBytes) {
      Type bits =
          builder.getIntegerType(element.getType().getIntOrFloatBitWidth());
      if (element.getType() != bits)
        element = arith::BitcastOp::create(builder, loc, bits, element);
      element = builder.createOrFold<arith::ShLIOp>(
          loc, arith::ExtUIOp::create(builder, loc, wordType, element),
          getConstant(wordType, start % chunk.wordBytes * 8));
    }
    Value &word = words[start / chunk.wordBytes];
    word = word ? arith::OrIOp::create(builder, loc, word, element) : element;
  }
  Value wide =
      words.size() == 1
          ? words.front()
          : vector::FromElementsOp::create(builder, loc, wideType, words);
  memref::StoreOp::create(builder, loc, wide, view,
                          buildPosition(group, chunk));
  for (const Access &access : group.accesses)
    access.op->erase();
}

/// Divides the accesses of `group` among aligned chunks of `bytes`. Merges
/// those that use enough of their chunk, and tries the rest with half the size.
void Widener::widen(const Neighbours &group, int64_t bytes, int64_t wordBytes) {
  int64_t length = bytes / getElementBytes(group.memref);
  if (bytes < kMinWordBytes || length < 2 || group.accesses.size() < 2)
    return;
  if (group.alignment < length)
    return widen(group, bytes / 2, wordBytes);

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
    Chunk chunk{bytes, std::min(wordBytes, bytes), position};
    // A store must write its whole chunk, but a load may read more than it
    // needs. If it uses over half, it passes the array's end by less than half
    // a chunk, which is within the padding that every array has.
    if (areLoads && 2 * used > length)
      mergeLoads(part, chunk);
    else if (!areLoads && used == length && std::ssize(part.accesses) == length)
      mergeStores(part, chunk);
    else
      widen(part, bytes / 2, wordBytes);
  }
}

Value Widener::buildAddress(Operation *access, Value base, int64_t offset) {
  builder.setInsertionPoint(access);
  if (base && offset == 0)
    return base;
  Value constant = getConstant(builder.getIndexType(), offset);
  return base ? arith::AddIOp::create(builder, access->getLoc(), base, constant)
              : constant;
}

/// Makes plain loads and stores of the accesses that have not been merged.
void Widener::lowerTheRest() {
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

void Widener::run() {
  using Key = std::tuple<Block *, OperationName, Value, Value>;
  llvm::MapVector<Key, Neighbours> groups;
  auto add = [&](auto access) {
    Value memref = access.getMemref(), base = access.getBase();
    Type type = getElementTypeOrSelf(memref);
    if (!type.isIntOrFloat() || (type.getIntOrFloatBitWidth() > 16 &&
                                 type.getIntOrFloatBitWidth() != 32))
      return;
    Neighbours &group =
        groups[{access->getBlock(), access->getName(), memref, base}];
    group.memref = memref;
    group.base = base;
    group.alignment = access.getAlignmentAttr().getInt();
    group.accesses.push_back({access, access.getOffsetAttr().getInt()});
  };
  body.walk<WalkOrder::PreOrder>([&](Operation *op) {
    findVarying(op);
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
    widen(entry.second, kMaxChunkWords * bytes, bytes);
  lowerTheRest();
}

void tospirv::widenAccesses(func::FuncOp body, const Machine &machine) {
  Widener(body, machine).run();
}
