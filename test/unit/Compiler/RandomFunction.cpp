//===- RandomFunction.cpp - Random input for the analyses -----------------===//
//
// Each choice is made in a statement of its own. The order in which C++
// evaluates arguments is unspecified, and a seed must give one function.
//
//===----------------------------------------------------------------------===//

#include "RandomFunction.h"

#include "Compiler/IR/Dialect.h"
#include "Compiler/Models/Models.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace mlir::tospirv;
using namespace mlir::tospirv::test;

/// Enough for a branch in a nest of two loops. The time to interpret a function
/// is exponential in this.
static constexpr int kMaxNesting = 3;

Value test::pickValue(Random &random, ArrayRef<Value> values, Type type) {
  auto fitting = llvm::filter_to_vector(
      values, [&](Value value) { return value.getType() == type; });
  if (fitting.empty())
    return {};
  int64_t last = std::ssize(fitting) - 1;
  int64_t first = random.chance(50) ? std::max<int64_t>(0, last - 2) : 0;
  return fitting[random.between(first, last)];
}

namespace {
class Generator {
public:
  Generator(Subject subject, RandomFunction &result, MLIRContext *context)
      : subject(subject), result(result), random(result.seed),
        builder(UnknownLoc::get(context), context),
        index(builder.getIndexType()),
        memref(MemRefType::get({ShapedType::kDynamic}, builder.getI8Type())) {}

  void addFunction();

private:
  Value add(Value value) { return visible.emplace_back(value); }
  Value addConstant(int64_t number, Type type);
  Value addBinary(StringRef name, Value lhs, Value rhs);
  Value pick(Type type);
  Type pickIntegerType();
  SmallVector<Value> pickAll(TypeRange types);
  SmallVector<Type> pickCarriedTypes();

  Value addCondition(int depth = 2);
  void addSelect(Type type);
  void addAddress();
  void addCast();
  void addInteger();
  void addMemref();

  void addOps(int nesting);
  void fill(Block *block, int nesting, function_ref<Operation *()> terminate);
  void addIf(int nesting);
  void addFor(int nesting);
  void addWhile(int nesting);

  Subject subject;
  RandomFunction &result;
  Random random;
  ImplicitLocOpBuilder builder;
  Type index;
  MemRefType memref;
  /// The values that an op at the insertion point may use.
  SmallVector<Value> visible;
};
} // namespace

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

Value Generator::addConstant(int64_t number, Type type) {
  unsigned width = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
  APInt bits = APInt(64, number, /*isSigned=*/true).trunc(width);
  return arith::ConstantOp::create(builder, builder.getIntegerAttr(type, bits));
}

Value Generator::addBinary(StringRef name, Value lhs, Value rhs) {
  return builder
      .create(builder.getLoc(), builder.getStringAttr("arith." + name),
              {lhs, rhs}, lhs.getType())
      ->getResult(0);
}

/// Returns an operand: a visible value, or a new constant. A few constants are
/// so large that arithmetic on them wraps.
Value Generator::pick(Type type) {
  Value value = pickValue(random, visible, type);
  if (type == memref || (value && random.chance(75)))
    return value;
  if (random.chance(90))
    return addConstant(random.between(-2, 5), type);
  return addConstant(random.oneOf<int64_t>({63, 127, INT32_MAX, 1LL << 32,
                                            1LL << 62, INT64_MAX, INT64_MIN}),
                     type);
}

Type Generator::pickIntegerType() {
  if (subject != Subject::Integers || random.chance(60))
    return index;
  return builder.getIntegerType(random.oneOf({3, 8, 8, 32}));
}

SmallVector<Value> Generator::pickAll(TypeRange types) {
  SmallVector<Value> values;
  for (Type type : types)
    values.push_back(pick(type));
  return values;
}

SmallVector<Type> Generator::pickCarriedTypes() {
  if (subject == Subject::Memrefs)
    return SmallVector<Type>(random.between(1, 3), memref);
  size_t count = random.between(0, 1);
  return SmallVector<Type>(count, pickIntegerType());
}

Value Generator::addCondition(int depth) {
  if (depth > 0 && random.chance(30)) {
    Value lhs = addCondition(depth - 1);
    if (random.chance(25))
      return add(addBinary("xori", lhs, addConstant(1, lhs.getType())));
    Value rhs = addCondition(depth - 1);
    return add(addBinary(random.oneOf({"andi", "ori", "xori"}), lhs, rhs));
  }
  auto predicate = static_cast<arith::CmpIPredicate>(
      random.between(0, arith::getMaxEnumValForCmpIPredicate()));
  Type type = pickIntegerType();
  SmallVector<Value> sides = pickAll({type, type});
  return add(arith::CmpIOp::create(builder, predicate, sides[0], sides[1]));
}

void Generator::addSelect(Type type) {
  Value condition = addCondition();
  SmallVector<Value> choices = pickAll({type, type});
  add(arith::SelectOp::create(builder, condition, choices[0], choices[1]));
}

void Generator::addAddress() {
  Value lhs = pick(index);
  int64_t kind = random.between(0, 19);
  if (kind == 0) {
    add(CheckedOp::create(builder, lhs, addCondition(), "a message"));
  } else if (kind < 10) {
    Value constant = addConstant(random.between(1, 3), index);
    add(addBinary(random.oneOf({"addi", "addi", "subi", "subi", "muli", "divsi",
                                "divui"}),
                  lhs, constant));
  } else {
    Value rhs = pick(index);
    add(addBinary(random.oneOf({"addi", "addi", "subi", "subi", "muli", "minsi",
                                "minui", "maxsi"}),
                  lhs, rhs));
  }
}

void Generator::addCast() {
  Value source = pick(pickIntegerType());
  Type from = source.getType(), to = pickIntegerType();
  bool isSigned = random.chance(50);
  if (from == to)
    return;
  StringRef name = "arith.trunci";
  if (from.isIndex() || to.isIndex())
    name = isSigned ? "arith.index_cast" : "arith.index_castui";
  else if (from.getIntOrFloatBitWidth() < to.getIntOrFloatBitWidth())
    name = isSigned ? "arith.extsi" : "arith.extui";
  add(builder.create(builder.getLoc(), builder.getStringAttr(name), source, to)
          ->getResult(0));
}

void Generator::addInteger() {
  if (random.chance(20))
    return addCast();
  Type type = pickIntegerType();
  if (random.chance(12))
    return addSelect(type);
  SmallVector<Value> operands = pickAll({type, type});
  add(addBinary(
      random.oneOf({"addi",  "subi",      "muli",      "divsi",      "divui",
                    "remsi", "remui",     "ceildivsi", "floordivsi", "andi",
                    "ori",   "ceildivui", "xori",      "shli",       "shrsi",
                    "shrui", "minsi",     "maxsi",     "minui",      "maxui"}),
      operands[0], operands[1]));
}

/// Every view has the first element of its base, so that two memrefs overlap
/// exactly if they are of one array.
void Generator::addMemref() {
  Value one = addConstant(1, index);
  switch (random.between(0, 5)) {
  case 0:
  case 1:
    add(memref::AllocOp::create(builder, memref, one));
    break;
  case 2: {
    Value global = memref::GetGlobalOp::create(
        builder, memref.clone({1}), random.oneOf({"first", "second"}));
    add(memref::CastOp::create(builder, memref, global));
    break;
  }
  case 3:
    add(memref::SubViewOp::create(builder, memref, pick(memref),
                                  {builder.getIndexAttr(0)}, OpFoldResult(one),
                                  {builder.getIndexAttr(1)}));
    break;
  case 4:
    add(ReshapeOp::create(builder, memref, pick(memref), one));
    break;
  default:
    addSelect(memref);
  }
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

void Generator::addOps(int nesting) {
  // Empty bodies give the loops that only swap what they carry.
  int64_t least = subject == Subject::Memrefs && nesting > 0 ? 0 : 2;
  for (int64_t left = random.between(least, 5 - nesting); left > 0; --left) {
    if (nesting < kMaxNesting && random.chance(nesting == 0 ? 45 : 25))
      (this->*random.oneOf({&Generator::addIf, &Generator::addIf,
                            &Generator::addFor, &Generator::addFor,
                            &Generator::addWhile}))(nesting + 1);
    else if (subject == Subject::Memrefs)
      addMemref();
    else if (subject == Subject::Addresses)
      addAddress();
    else
      addInteger();
  }
}

void Generator::fill(Block *block, int nesting,
                     function_ref<Operation *()> terminate) {
  OpBuilder::InsertionGuard guard(builder);
  size_t outside = visible.size();
  // The builders of some ops add a terminator.
  block->clear();
  builder.setInsertionPointToStart(block);
  llvm::append_range(visible, block->getArguments());
  addOps(nesting);
  Operation *terminator = terminate();
  result.points[terminator] = visible;
  visible.truncate(outside);
}

void Generator::addIf(int nesting) {
  SmallVector<Type> types = pickCarriedTypes();
  auto branch = scf::IfOp::create(builder, types, addCondition(),
                                  /*withElseRegion=*/true);
  for (Block *block : {branch.thenBlock(), branch.elseBlock()})
    fill(block, nesting,
         [&] { return scf::YieldOp::create(builder, pickAll(types)); });
  llvm::append_range(visible, branch.getResults());
}

void Generator::addFor(int nesting) {
  SmallVector<Type> types = pickCarriedTypes();
  Value lower = random.chance(50) ? addConstant(random.between(0, 1), index)
                                  : pick(index);
  Value upper = pick(index);
  Value step = addConstant(random.oneOf({1, 1, 1, 2, 3}), index);
  auto loop = scf::ForOp::create(builder, lower, upper, step, pickAll(types));
  loop.setUnsignedCmp(random.chance(10));
  fill(loop.getBody(), nesting,
       [&] { return scf::YieldOp::create(builder, pickAll(types)); });
  llvm::append_range(visible, loop.getResults());
}

void Generator::addWhile(int nesting) {
  // A counter comes first, so that the condition can change.
  SmallVector<Type> types = pickCarriedTypes();
  types.insert(types.begin(), index);
  auto loop =
      scf::WhileOp::create(builder, types, pickAll(types),
                           /*beforeBuilder=*/nullptr, /*afterBuilder=*/nullptr);
  fill(loop.getBeforeBody(), nesting, [&] {
    Value condition = addCondition();
    return scf::ConditionOp::create(builder, condition, pickAll(types));
  });
  fill(loop.getAfterBody(), nesting, [&] {
    SmallVector<Value> next = pickAll(types);
    next[0] =
        addBinary("addi", loop.getAfterArguments()[0], addConstant(1, index));
    return scf::YieldOp::create(builder, next);
  });
  llvm::append_range(visible, loop.getResults());
}

void Generator::addFunction() {
  result.module = ModuleOp::create(builder.getLoc());
  builder.setInsertionPointToStart(result.module->getBody());
  for (StringRef name : {"first", "second"})
    memref::GlobalOp::create(builder, name, /*sym_visibility=*/nullptr,
                             memref.clone({1}), builder.getUnitAttr(),
                             /*constant=*/false, /*alignment=*/nullptr);
  Type tensor = RankedTensorType::get(memref.getShape(), builder.getI8Type());
  result.function = func::FuncOp::create(
      builder, "main",
      builder.getFunctionType(
          {index, builder.getIntegerType(3), tensor, memref, memref}, {}));

  Block *entry = result.function.addEntryBlock();
  builder.setInsertionPointToStart(entry);
  llvm::append_range(visible, entry->getArguments());
  add(arith::IndexCastOp::create(builder, index, entry->getArgument(1)));
  // An analysis may take two such ops for one size.
  for (int64_t left = random.between(1, 2); left > 0; --left)
    add(tensor::DimOp::create(builder, entry->getArgument(2), 0));
  addOps(/*nesting=*/0);
  result.points[func::ReturnOp::create(builder)] = visible;
}

//===----------------------------------------------------------------------===//
// RandomFunction
//===----------------------------------------------------------------------===//

RandomFunction::RandomFunction(Subject subject, unsigned seed) : seed(seed) {
  static MLIRContext context(MLIRContext::Threading::DISABLED);
  DialectRegistry registry;
  registerOpModels(registry);
  context.appendDialectRegistry(registry);
  context.loadDialect<arith::ArithDialect, func::FuncDialect,
                      memref::MemRefDialect, scf::SCFDialect,
                      tensor::TensorDialect, ToSPIRVDialect>();
  Generator(subject, *this, &context).addFunction();
  if (failed(verify(*module)))
    llvm::report_fatal_error("an invalid function for " + Twine(describe()));
}

std::string RandomFunction::describe() {
  std::string text;
  llvm::raw_string_ostream(text) << "seed " << seed << ":\n" << *module;
  return text;
}

std::string test::getName(Value value) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  value.printAsOperand(stream, OpPrintingFlags());
  return text;
}

std::string test::getName(Operation *point) {
  std::string text;
  llvm::raw_string_ostream(text)
      << "'" << *point << "' in region "
      << point->getParentRegion()->getRegionNumber() << " of '"
      << OpWithFlags(point->getParentOp(), OpPrintingFlags().skipRegions())
      << "'";
  return text;
}
