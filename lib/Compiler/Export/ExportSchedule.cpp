//===- ExportSchedule.cpp - Host functions as manifest data ---------------===//
//
// The runtime has no MLIR, so the host's part of a program, its *schedule*, is
// stored in the manifest as a list of steps. By now each op of a function
// corresponds to one kind of step, and each SSA value gets a number.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Export/ExportSchedule.h"

#include "Compiler/IR/Dialect.h"
#include "Compiler/IR/Initializer.h"
#include "Compiler/IR/PassBase.h"
#include "Compiler/IR/Types.h"
#include "Compiler/IR/Views.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::tospirv;
using bundle::Opcode;
using bundle::ValueId;

namespace {
class ScheduleWriter {
public:
  ScheduleWriter(const llvm::StringMap<uint32_t> &numbers,
                 ConstantPool &constants)
      : numbers(numbers), constants(constants) {}

  LogicalResult writeRegion(Region &region, bundle::Block &block);

private:
  using Ids = std::vector<ValueId>;

  Ids getIds(ValueRange values);
  ValueId define(Value value) { return ids[value] = nextId++; }
  bundle::Step &addStep(Opcode opcode, Ids operands, ValueRange results);
  /// Adds the step that has the operands and results of `op`.
  bundle::Step &mirror(Opcode opcode, Operation *op) {
    return addStep(opcode, getIds(op->getOperands()), op->getResults());
  }
  Ids getSizes(ShapedType type, ValueRange dynamicSizes);
  void writeAlloc(Value array, ValueRange dynamicSizes);
  LogicalResult writeConstant(Value array, ElementsAttr value,
                              StringAttr global = {});
  void writeCompare(arith::CmpIOp op);
  void writeCast(Operation *op, bool isSigned);
  LogicalResult writeControlFlow(Opcode opcode, Operation *op);
  LogicalResult writeOp(Operation *op);

  /// The number of each kernel, and of each procedure.
  const llvm::StringMap<uint32_t> &numbers;
  ConstantPool &constants;
  bundle::Block *current = nullptr;
  /// What a `tospirv.describe` has said of the next step that may launch.
  std::optional<bundle::Description> description;
  DenseMap<Value, ValueId> ids;
  ValueId nextId = 0;
};
} // namespace

/// The host holds an `index` in 64 bits.
static uint32_t getBits(Value integer) {
  Type type = integer.getType();
  return type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
}

static std::optional<Opcode> getBinaryOpcode(Operation *op) {
  return llvm::StringSwitch<std::optional<Opcode>>(op->getName().getStringRef())
      .Case(arith::AddIOp::getOperationName(), Opcode::Add)
      .Case(arith::SubIOp::getOperationName(), Opcode::Sub)
      .Case(arith::MulIOp::getOperationName(), Opcode::Mul)
      .Case(arith::DivSIOp::getOperationName(), Opcode::DivS)
      .Case(arith::DivUIOp::getOperationName(), Opcode::DivU)
      .Case(arith::RemSIOp::getOperationName(), Opcode::RemS)
      .Case(arith::RemUIOp::getOperationName(), Opcode::RemU)
      .Case(arith::AndIOp::getOperationName(), Opcode::And)
      .Case(arith::OrIOp::getOperationName(), Opcode::Or)
      .Case(arith::XOrIOp::getOperationName(), Opcode::Xor)
      .Case(arith::ShLIOp::getOperationName(), Opcode::Shl)
      .Case(arith::ShRSIOp::getOperationName(), Opcode::ShrS)
      .Case(arith::ShRUIOp::getOperationName(), Opcode::ShrU)
      .Case(arith::MinSIOp::getOperationName(), Opcode::MinS)
      .Case(arith::MinUIOp::getOperationName(), Opcode::MinU)
      .Case(arith::MaxSIOp::getOperationName(), Opcode::MaxS)
      .Case(arith::MaxUIOp::getOperationName(), Opcode::MaxU)
      .Default(std::nullopt);
}

ScheduleWriter::Ids ScheduleWriter::getIds(ValueRange values) {
  Ids result;
  for (Value value : values)
    result.push_back(ids.at(value));
  return result;
}

bundle::Step &ScheduleWriter::addStep(Opcode opcode, Ids operands,
                                      ValueRange results) {
  bundle::Step &step = current->steps.emplace_back();
  step.op = opcode;
  step.operands = std::move(operands);
  if (llvm::is_contained(
          {Opcode::Launch, Opcode::Call, Opcode::If, Opcode::While}, opcode))
    step.description = std::exchange(description, std::nullopt);
  for (Value result : results)
    step.results.push_back(define(result));
  return step;
}

ScheduleWriter::Ids ScheduleWriter::getSizes(ShapedType type,
                                             ValueRange dynamicSizes) {
  Ids sizes;
  auto dynamic = dynamicSizes.begin();
  for (int64_t size : type.getShape()) {
    if (ShapedType::isDynamic(size)) {
      sizes.push_back(ids.at(*dynamic++));
      continue;
    }
    bundle::Step &step = addStep(Opcode::Integer, {}, {});
    step.value = size;
    step.results = {sizes.emplace_back(nextId++)};
  }
  return sizes;
}

void ScheduleWriter::writeAlloc(Value array, ValueRange dynamicSizes) {
  auto type = cast<ShapedType>(array.getType());
  addStep(Opcode::Alloc, getSizes(type, dynamicSizes), array).elementSize =
      getStorageSize(type.getElementType());
}

LogicalResult ScheduleWriter::writeConstant(Value array, ElementsAttr value,
                                            StringAttr global) {
  auto type = cast<ShapedType>(array.getType());
  FailureOr<uint32_t> index =
      constants.add(array.getLoc(), type, value, global);
  if (failed(index))
    return failure();
  bundle::Step &step = addStep(Opcode::Constant, getSizes(type, {}), array);
  step.elementSize = getStorageSize(type.getElementType());
  step.index = *index;
  return success();
}

void ScheduleWriter::writeCompare(arith::CmpIOp op) {
  // In the order of the predicates. "Greater" is "less" with swapped operands.
  static constexpr std::array<std::pair<Opcode, bool>, 10> kForms = {{
      {Opcode::Eq, false},
      {Opcode::Ne, false},
      {Opcode::LtS, false},
      {Opcode::LeS, false},
      {Opcode::LtS, true},
      {Opcode::LeS, true},
      {Opcode::LtU, false},
      {Opcode::LeU, false},
      {Opcode::LtU, true},
      {Opcode::LeU, true},
  }};
  auto [opcode, swaps] = kForms[static_cast<size_t>(op.getPredicate())];
  Ids &operands = mirror(opcode, op).operands;
  if (swaps)
    std::swap(operands[0], operands[1]);
}

/// The host keeps every integer sign-extended to 64 bits. So a cast either
/// extends its low bits with zeros, or, as `Truncate` does, with their sign.
void ScheduleWriter::writeCast(Operation *op, bool isSigned) {
  uint32_t from = getBits(op->getOperand(0)), to = getBits(op->getResult(0));
  bool extendsWithZeros = !isSigned && from < to;
  mirror(extendsWithZeros ? Opcode::ZeroExtend : Opcode::Truncate, op).bits =
      std::min(from, to);
}

LogicalResult ScheduleWriter::writeControlFlow(Opcode opcode, Operation *op) {
  std::vector<bundle::Block> blocks(op->getNumRegions());
  for (auto [region, block] : llvm::zip(op->getRegions(), blocks))
    if (failed(writeRegion(region, block)))
      return failure();
  mirror(opcode, op).blocks = std::move(blocks);
  return success();
}

LogicalResult ScheduleWriter::writeOp(Operation *op) {
  if (std::optional<Opcode> opcode = getBinaryOpcode(op)) {
    mirror(*opcode, op).bits = getBits(op->getResult(0));
    return success();
  }
  LogicalResult result = success();
  TypeSwitch<Operation *>(op)
      .Case([&](arith::ConstantOp constant) {
        if (auto integer = dyn_cast<IntegerAttr>(constant.getValue()))
          mirror(Opcode::Integer, op).value = integer.getValue().getSExtValue();
        else
          result =
              writeConstant(constant, cast<ElementsAttr>(constant.getValue()));
      })
      .Case([&](memref::GetGlobalOp use) {
        StringAttr name = use.getNameAttr().getAttr();
        auto global =
            SymbolTable::lookupNearestSymbolFrom<memref::GlobalOp>(op, name);
        if (global.isExternal())
          result = global.emitError("a global needs an initial value");
        else
          result = writeConstant(
              use, dyn_cast<ElementsAttr>(global.getInitialValueAttr()), name);
      })
      .Case([&](arith::CmpIOp compare) { writeCompare(compare); })
      .Case([&](arith::SelectOp) { mirror(Opcode::Select, op); })
      .Case<arith::ExtSIOp, arith::TruncIOp, arith::IndexCastOp>(
          [&](auto) { writeCast(op, /*isSigned=*/true); })
      .Case<arith::ExtUIOp, arith::IndexCastUIOp>(
          [&](auto) { writeCast(op, /*isSigned=*/false); })
      .Case<memref::AllocOp, memref::AllocaOp, tensor::EmptyOp>(
          [&](auto alloc) { writeAlloc(alloc, alloc.getDynamicSizes()); })
      .Case<AsMemRefOp, AsTensorOp>([&](auto) {
        ValueId same = ids.at(op->getOperand(0));
        ids[op->getResult(0)] = same;
      })
      .Case<memref::DimOp, tensor::DimOp>([&](auto dim) {
        addStep(Opcode::Dim, getIds(dim.getSource()), dim.getResult()).index =
            *dim.getConstantIndex();
      })
      .Case([&](ReshapeOp) { mirror(Opcode::Reshape, op); })
      .Case([&](CopyOp) { mirror(Opcode::Copy, op); })
      .Case([&](ReadOp read) {
        mirror(Opcode::Read, op).bits =
            read.getType().isIndex() ? 32 : getBits(read);
      })
      .Case([&](WriteOp write) {
        mirror(Opcode::Write, op).elementSize =
            getStorageSize(write.getType().getElementType());
      })
      .Case([&](DescribeOp describe) {
        description = {describe.getPosition().str(), describe.getOps().str(),
                       describe.getShapes().str(), getIds(op->getOperands())};
      })
      .Case([&](DispatchOp dispatch) {
        mirror(Opcode::Launch, op).index = numbers.at(dispatch.getKernel());
      })
      .Case([&](func::CallOp call) {
        mirror(Opcode::Call, op).index = numbers.at(call.getCallee());
      })
      .Case([&](BufferRangeOp) { mirror(Opcode::BufferRange, op); })
      .Case([&](cf::AssertOp assertion) {
        mirror(Opcode::Assert, op).message = assertion.getMsg();
      })
      .Case([&](ClearLogOp) { mirror(Opcode::ClearLog, op); })
      .Case([&](PrintLogOp print) {
        bundle::Step &step = mirror(Opcode::PrintLog, op);
        for (StringRef format :
             print.getFormats().getAsValueRange<StringAttr>())
          step.formats.push_back(format.str());
      })
      .Case([&](scf::IfOp) { result = writeControlFlow(Opcode::If, op); })
      .Case([&](scf::WhileOp) { result = writeControlFlow(Opcode::While, op); })
      .Default([&](Operation *) {
        result = op->emitOpError("has no form in a bundle's schedule");
      });
  return result;
}

LogicalResult ScheduleWriter::writeRegion(Region &region,
                                          bundle::Block &block) {
  if (region.empty())
    return success();
  llvm::SaveAndRestore outer(current, &block);
  llvm::SaveAndRestore pending(description, {});
  for (Value argument : region.getArguments())
    block.arguments.push_back(define(argument));
  for (Operation &op : region.front().without_terminator())
    if (failed(writeOp(&op)))
      return failure();
  block.results = getIds(region.front().getTerminator()->getOperands());
  return success();
}

static bundle::Parameter getParameter(Type type, bool isUnsigned) {
  auto array = cast<ShapedType>(type);
  std::string name =
      isUnsigned && !array.getElementType().isInteger(1) ? "u" : "";
  llvm::raw_string_ostream(name) << array.getElementType();
  bundle::Parameter parameter{*bundle::symbolizeElementType(name)};
  for (int64_t size : array.getShape())
    parameter.shape.push_back(ShapedType::isDynamic(size) ? bundle::kDynamicSize
                                                          : size);
  return parameter;
}

static bundle::Function describeSignature(func::FuncOp function) {
  bundle::Function result;
  result.name = function.getName();
  for (auto [number, type] : llvm::enumerate(function.getArgumentTypes())) {
    result.arguments.push_back(getParameter(
        type, function.getArgAttr(number, kUnsignedAttrName) != nullptr));
    result.arguments.back().isMutable = isa<MemRefType>(type);
    result.arguments.back().isWritable =
        function.getArgAttr(number, kWritableAttrName) != nullptr;
  }
  for (auto [number, type] : llvm::enumerate(function.getResultTypes()))
    result.results.push_back(getParameter(
        type, function.getResultAttr(number, kUnsignedAttrName) != nullptr));
  return result;
}

LogicalResult tospirv::exportSchedules(ModuleOp module,
                                       bundle::Variant &variant,
                                       ConstantPool &constants) {
  llvm::StringMap<uint32_t> numbers;
  for (auto [number, kernel] : llvm::enumerate(module.getOps<KernelOp>()))
    numbers[kernel.getSymName()] = number;
  auto functions = llvm::filter_to_vector(
      module.getOps<func::FuncOp>(),
      [](func::FuncOp function) { return !function.isExternal(); });
  uint32_t procedures = 0;
  for (func::FuncOp function : functions)
    if (!function.isPublic())
      numbers[function.getName()] = procedures++;

  for (func::FuncOp function : functions) {
    bundle::Block body;
    if (failed(ScheduleWriter(numbers, constants)
                   .writeRegion(function.getBody(), body)))
      return failure();
    if (function->hasAttr(kInitializerAttrName)) {
      variant.initializer = std::move(body);
      continue;
    }
    if (function.isPublic()) {
      variant.functions.emplace_back(describeSignature(function)).body =
          std::move(body);
      continue;
    }
    uint32_t arrays =
        llvm::count_if(function.getArgumentTypes(), llvm::IsaPred<MemRefType>);
    variant.procedures.push_back({arrays, std::move(body)});
  }
  return success();
}
