//===- WidenAccesses.cpp - Merge neighbouring accesses --------------------===//

#include "Codegen/WidenAccesses.h"

#include "Codegen/Passes.h"

using namespace mlir;
using namespace mlir::tospirv;

/// Arrays are padded to a multiple of this, so a wide load never overruns one.
static constexpr int64_t maxAccessBytes = 16;
static constexpr int64_t wordBytes = 4;

namespace {
/// A load or store at a constant distance from a position shared with others.
struct Access {
  Operation *op;
  int64_t offset;
};

/// Accesses to one array, in one block, from the same `base`, which may be
/// null.
struct Neighbours {
  Value memref, base;
  SmallVector<Access> accesses;
};

class Widener {
public:
  Widener(func::FuncOp body) : body(body), builder(body.getContext()) {}
  void run();

private:
  void widen(const Neighbours &group, int64_t bytes);
  void mergeLoads(const Neighbours &group, int64_t bytes, int64_t chunk);
  void mergeStores(const Neighbours &group, int64_t bytes, int64_t chunk);
  Value getView(Value memref, int64_t bytes);
  Value buildPosition(const Neighbours &group, int64_t bytes, int64_t chunk);
  Value getConstant(Type type, int64_t value);

  func::FuncOp body;
  OpBuilder builder;
  DenseMap<std::pair<Value, int64_t>, Value> views;
  DenseMap<Attribute, Value> constants;
  DenseMap<std::tuple<Value, int64_t, Block *>, Value> wideBases;
};
} // namespace

/// Returns a power of two, at most `maxAccessBytes`, that divides `index`.
static int64_t getAlignment(Value index) {
  if (!index)
    return maxAccessBytes;
  if (std::optional<int64_t> constant = getConstantIntValue(index))
    return static_cast<int64_t>(llvm::MinAlign(*constant, maxAccessBytes));
  if (auto sum = index.getDefiningOp<arith::AddIOp>())
    return std::min(getAlignment(sum.getLhs()), getAlignment(sum.getRhs()));
  if (auto product = index.getDefiningOp<arith::MulIOp>())
    return std::min(maxAccessBytes, getAlignment(product.getLhs()) *
                                        getAlignment(product.getRhs()));
  return 1;
}

static int64_t getElementBytes(Value memref) {
  return getStorageSize(getElementTypeOrSelf(memref));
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

/// Narrow elements travel in words, which every device can load and store.
Value Widener::getView(Value memref, int64_t bytes) {
  Value &view = views[{memref, bytes}];
  if (!view) {
    Type word = getElementBytes(memref) < wordBytes
                    ? builder.getI32Type()
                    : getElementTypeOrSelf(memref);
    Type wide =
        bytes == wordBytes ? word : VectorType::get(bytes / wordBytes, word);
    auto atStart = OpBuilder::atBlockBegin(&body.front());
    view = ViewOp::create(atStart, memref.getLoc(),
                          MemRefType::get(ShapedType::kDynamic, wide), memref);
  }
  return view;
}

Value Widener::buildPosition(const Neighbours &group, int64_t bytes,
                             int64_t chunk) {
  Location loc = group.accesses.front().op->getLoc();
  Type index = builder.getIndexType();
  if (!group.base)
    return getConstant(index, chunk);
  // A base alone may be negative.
  int64_t shift = llvm::Log2_64(bytes / getElementBytes(group.memref));
  Value &base = wideBases[{group.base, shift, builder.getBlock()}];
  if (!base) {
    OpBuilder early(builder.getContext());
    if (Value(group.base).getParentBlock() == builder.getBlock())
      early.setInsertionPointAfterValue(group.base);
    else
      early.setInsertionPointToStart(builder.getBlock());
    base = arith::ShRSIOp::create(early, loc, group.base,
                                  getConstant(index, shift));
  }
  return builder.createOrFold<arith::AddIOp>(loc, base,
                                             getConstant(index, chunk));
}

void Widener::mergeLoads(const Neighbours &group, int64_t bytes,
                         int64_t chunk) {
  Operation *first = group.accesses.front().op;
  Location loc = first->getLoc();
  builder.setInsertionPoint(first);
  Value position = buildPosition(group, bytes, chunk);
  Value wide = memref::LoadOp::create(builder, loc,
                                      getView(group.memref, bytes), position);
  Type type = getElementTypeOrSelf(group.memref);
  int64_t size = getElementBytes(group.memref);
  SmallVector<Value, 4> words(bytes / wordBytes, Value());
  for (const Access &access : group.accesses) {
    builder.setInsertionPoint(access.op);
    int64_t byte = access.offset * size - chunk * bytes;
    Value &word = words[byte / wordBytes];
    if (!word)
      word = bytes == wordBytes ? wide
                                : vector::ExtractOp::create(builder, loc, wide,
                                                            byte / wordBytes);
    Value element = word;
    if (size < wordBytes) {
      if (int64_t shift = byte % wordBytes * 8)
        element = arith::ShRUIOp::create(builder, loc, element,
                                         getConstant(word.getType(), shift));
      element = arith::TruncIOp::create(
          builder, loc, builder.getIntegerType(type.getIntOrFloatBitWidth()),
          element);
      element = builder.createOrFold<arith::BitcastOp>(loc, type, element);
    }
    access.op->getResult(0).replaceAllUsesWith(element);
    access.op->erase();
  }
}

void Widener::mergeStores(const Neighbours &group, int64_t bytes,
                          int64_t chunk) {
  Operation *last = group.accesses.back().op;
  Location loc = last->getLoc();
  builder.setInsertionPoint(last);
  int64_t size = getElementBytes(group.memref);
  SmallVector<Value, 4> words(bytes / wordBytes, Value());
  for (const Access &access : group.accesses) {
    int64_t byte = access.offset * size - chunk * bytes;
    Value &word = words[byte / wordBytes];
    Value element = cast<memref::StoreOp>(access.op).getValue();
    if (size < wordBytes) {
      Type i32 = builder.getI32Type();
      element = builder.createOrFold<arith::BitcastOp>(
          loc,
          builder.getIntegerType(element.getType().getIntOrFloatBitWidth()),
          element);
      element = builder.createOrFold<arith::ShLIOp>(
          loc, arith::ExtUIOp::create(builder, loc, i32, element),
          getConstant(i32, byte % wordBytes * 8));
    }
    word = word ? arith::OrIOp::create(builder, loc, word, element) : element;
  }
  Value view = getView(group.memref, bytes);
  Value wide =
      bytes == wordBytes
          ? words.front()
          : vector::FromElementsOp::create(
                builder, loc, cast<MemRefType>(view.getType()).getElementType(),
                words);
  memref::StoreOp::create(builder, loc, wide, view,
                          buildPosition(group, bytes, chunk));
  for (const Access &access : group.accesses)
    access.op->erase();
}

/// Merges what fills an aligned chunk of `bytes`, and tries the rest narrower.
void Widener::widen(const Neighbours &group, int64_t bytes) {
  int64_t lanes = bytes / getElementBytes(group.memref);
  if (bytes < wordBytes || lanes < 2 || group.accesses.size() < 2)
    return;
  if (getAlignment(group.base) < lanes)
    return widen(group, bytes / 2);

  llvm::MapVector<int64_t, Neighbours> chunks;
  for (const Access &access : group.accesses) {
    Neighbours &part = chunks[llvm::divideFloorSigned(access.offset, lanes)];
    part.memref = group.memref;
    part.base = group.base;
    part.accesses.push_back(access);
  }
  bool areLoads = isa<memref::LoadOp>(group.accesses.front().op);
  for (const auto &[chunk, part] : chunks) {
    llvm::SmallDenseSet<int64_t> offsets;
    for (const Access &access : part.accesses)
      offsets.insert(access.offset);
    int64_t used = offsets.size();
    if (areLoads && 2 * used > lanes)
      mergeLoads(part, bytes, chunk);
    else if (!areLoads && used == lanes && std::ssize(part.accesses) == lanes)
      mergeStores(part, bytes, chunk);
    else
      widen(part, bytes / 2);
  }
}

void Widener::run() {
  using Key = std::tuple<Block *, OperationName, Value, Value>;
  llvm::MapVector<Key, Neighbours> groups;
  auto add = [&](Operation *op, Value memref, ValueRange indices) {
    Type type = getElementTypeOrSelf(memref);
    if (memref.getParentBlock() != &body.front() ||
        !isa<BlockArgument>(memref) || !type.isIntOrFloat() ||
        getElementBytes(memref) > wordBytes ||
        (getElementBytes(memref) == wordBytes &&
         type.getIntOrFloatBitWidth() != 32))
      return;
    Value base = indices.front();
    std::optional<int64_t> offset = getConstantIntValue(base);
    if (offset)
      base = nullptr;
    else if (auto sum = base.getDefiningOp<arith::AddIOp>();
             sum && (offset = getConstantIntValue(sum.getRhs())))
      base = sum.getLhs();
    Neighbours &group = groups[{op->getBlock(), op->getName(), memref, base}];
    group.memref = memref;
    group.base = base;
    group.accesses.push_back({op, offset.value_or(0)});
  };
  body.walk([&](Operation *op) {
    if (auto load = dyn_cast<memref::LoadOp>(op))
      add(op, load.getMemref(), load.getIndices());
    else if (auto store = dyn_cast<memref::StoreOp>(op))
      add(op, store.getMemref(), store.getIndices());
  });
  for (const auto &[key, group] : groups)
    widen(group, maxAccessBytes);
}

void tospirv::widenAccesses(func::FuncOp body,
                            const TargetDescription &target) {
  Widener(body).run();
}
