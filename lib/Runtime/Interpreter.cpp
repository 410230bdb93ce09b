//===- Interpreter.cpp - Runs a routine's steps --------------------------===//
//
// The manifest's verifier has checked the number and kinds of each step's
// operands. What depends on their values, such as sizes, offsets and counts of
// workgroups, is checked here, before it can reach the driver.
//
// An integer of any width is held sign-extended to 64 bits, so a true `i1` is
// -1.
//
//===----------------------------------------------------------------------===//

#include "Runtime/Interpreter.h"
#include "Runtime/PrintLog.h"
#include "Support/Error.h"

#include <algorithm>
#include <bit>

using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;
using bundle::Opcode;

static_assert(std::endian::native == std::endian::little,
              "a device has its host's byte order, and bundles are "
              "little-endian");

//===----------------------------------------------------------------------===//
// Integers
//===----------------------------------------------------------------------===//

static uint64_t zeroExtend(uint64_t value, uint32_t bits) {
  return value << (64 - bits) >> (64 - bits);
}

static int64_t signExtend(uint64_t value, uint32_t bits) {
  return int64_t(value << (64 - bits)) >> (64 - bits);
}

static bool compare(Opcode op, int64_t a, int64_t b) {
  // Sign extension keeps the unsigned order of values of one width.
  switch (op) {
  case Opcode::Eq:
    return a == b;
  case Opcode::Ne:
    return a != b;
  case Opcode::LtS:
    return a < b;
  case Opcode::LeS:
    return a <= b;
  case Opcode::LtU:
    return uint64_t(a) < uint64_t(b);
  default:
    return uint64_t(a) <= uint64_t(b);
  }
}

/// Returns a number whose low `bits` are the result of the arithmetic `op`.
static uint64_t compute(Opcode op, int64_t a, int64_t b, uint32_t bits) {
  using enum Opcode;
  uint64_t x = zeroExtend(a, bits);
  uint64_t y = zeroExtend(b, bits);
  if (y == 0 && (op == DivS || op == DivU || op == RemS || op == RemU))
    fail("division by zero");
  switch (op) {
  case Add:
    return x + y;
  case Sub:
    return x - y;
  case Mul:
    return x * y;
  // In C++, dividing the least integer by -1 is undefined, and traps on x86.
  case DivS:
    return b == -1 ? 0 - x : a / b;
  case RemS:
    return b == -1 ? 0 : a % b;
  case DivU:
    return x / y;
  case RemU:
    return x % y;
  case And:
    return x & y;
  case Or:
    return x | y;
  case Xor:
    return x ^ y;
  case Shl:
    return y < bits ? x << y : 0;
  case ShrS:
    return a >> std::min<uint64_t>(y, 63);
  case ShrU:
    return y < bits ? x >> y : 0;
  case MinS:
    return std::min(a, b);
  case MaxS:
    return std::max(a, b);
  case MinU:
    return std::min(x, y);
  default:
    return std::max(x, y);
  }
}

//===----------------------------------------------------------------------===//
// Steps
//===----------------------------------------------------------------------===//

namespace {

/// An integer or an array. The verifier has checked that each step gets the
/// kind that it needs, so there is no tag.
struct Value {
  Value(int64_t integer = 0) : integer(integer) {}
  Value(Array array) : array(std::make_shared<Array>(std::move(array))) {}

  int64_t integer = 0;
  std::shared_ptr<const Array> array;
};

using Values = std::vector<Value>;

/// One call of a routine.
class Interpreter {
public:
  Interpreter(const Routine &routine, const Resources &resources,
              Executor &executor)
      : resources(resources), executor(executor), slots(routine.slotCount) {}

  Values run(const Region &region, Values arguments) {
    define(region.arguments, std::move(arguments));
    release(region.deadOnEntry);
    for (const Instruction &instruction : region.instructions) {
      execute(instruction);
      release(instruction.deadAfter);
    }
    Values results = gather(region.results);
    release(region.deadOnExit);
    return results;
  }

private:
  /// A view of an instruction's operands.
  struct Operands {
    const Value &operator[](size_t i) const { return slots[indices[i]]; }
    int64_t getInteger(size_t i) const { return (*this)[i].integer; }
    const Array &getArray(size_t i) const { return *(*this)[i].array; }

    Shape getIntegersFrom(size_t first) const {
      Shape integers;
      for (size_t i = first; i < indices.size(); ++i)
        integers.push_back(getInteger(i));
      return integers;
    }

    const Values &slots;
    const Slots &indices;
  };

  Values gather(const Slots &indices) const {
    Values values;
    values.reserve(indices.size());
    for (uint32_t slot : indices)
      values.push_back(slots[slot]);
    return values;
  }

  void define(const Slots &indices, Values values) {
    for (size_t i = 0; i < indices.size(); ++i)
      slots[indices[i]] = std::move(values[i]);
  }

  /// Drops the references that dead values hold, which may free their storage.
  void release(const Slots &indices) {
    for (uint32_t slot : indices)
      slots[slot].array = nullptr;
  }

  void execute(const Instruction &instruction) {
    const bundle::Step &step = *instruction.step;
    Operands operands{slots, instruction.operands};
    if (step.description)
      describe(*step.description, {slots, instruction.described});
    switch (step.op) {
    case Opcode::Copy:
      return copy(operands);
    case Opcode::Launch:
      return launch(resources.pipelines[step.index], operands);
    case Opcode::Call: {
      const Routine &procedure = resources.procedures[step.index];
      Interpreter(procedure, resources, executor)
          .run(procedure.body, gather(instruction.operands));
      return;
    }
    case Opcode::Assert:
      if (operands.getInteger(0) == 0)
        fail(step.message);
      return;
    case Opcode::ClearLog:
      return clearLog(executor, operands.getArray(0).storage);
    case Opcode::PrintLog:
      return printLog(executor, operands.getArray(0).storage, step.formats);
    case Opcode::If:
      return define(
          instruction.results,
          run(instruction.regions[operands.getInteger(0) != 0 ? 0 : 1], {}));
    case Opcode::While:
      return define(instruction.results, runLoop(instruction));
    default:
      slots[instruction.results[0]] = evaluate(step, operands);
    }
  }

  void describe(const bundle::Description &description,
                const Operands &values) {
    executor.setFlops(values.getInteger(0));
    if (!executor.isProfiling())
      return;
    Work work{description.location, description.ops, "",
              uint64_t(values.getInteger(0)), uint64_t(values.getInteger(1))};
    size_t next = 2;
    for (char letter : description.shapes)
      work.shapes += letter == '?' ? std::to_string(values.getInteger(next++))
                                   : std::string(1, letter);
    executor.setWork(std::move(work));
  }

  /// Describes a launch by the arrays that it binds, which is all that can be
  /// known without a description. The arrays are `operands` from `first` on.
  void describeBindings(const bundle::Kernel &kernel, const Operands &operands,
                        size_t first) {
    Work work;
    std::vector<std::string> read, written;
    for (const bundle::Binding &binding : kernel.bindings) {
      const Array &array = operands.getArray(first++);
      uint64_t size = array.storage->size;
      size = std::min(size, binding.size.value_or(size));
      std::string shape = "[" + join(array.shape, "x", std::identity()) + "]";
      for (auto [list, other] : {std::pair(&read, bundle::Access::Write),
                                 std::pair(&written, bundle::Access::Read)})
        if (binding.access != other) {
          list->push_back(shape);
          work.bytes += size;
        }
    }
    work.shapes =
        concat(join(read, ", ", std::identity()), read.empty() ? "-> " : " -> ",
               join(written, ", ", std::identity()));
    executor.setWork(std::move(work));
  }

  /// As in `scf.while`, the first region gives a condition and values. Those go
  /// to the second region if the condition holds, and are the results if not.
  Values runLoop(const Instruction &loop) {
    Values values = gather(loop.operands);
    release(loop.deadOnEntry);
    while (true) {
      values = run(loop.regions[0], std::move(values));
      bool holds = values.front().integer != 0;
      values.erase(values.begin());
      if (!holds)
        return values;
      values = run(loop.regions[1], std::move(values));
    }
  }

  /// Returns the result of a step that has exactly one, and no regions.
  Value evaluate(const bundle::Step &step, const Operands &operands) {
    switch (step.op) {
    case Opcode::Integer:
      return step.value;
    case Opcode::BufferRange:
      return executor.getDevice()->getTarget().limits.storageBufferRange;
    case Opcode::Truncate:
      return signExtend(operands.getInteger(0), step.bits);
    case Opcode::ZeroExtend:
      return int64_t(zeroExtend(operands.getInteger(0), step.bits));
    case Opcode::Select:
      return operands[operands.getInteger(0) != 0 ? 1 : 2];
    case Opcode::Alloc: {
      Array array{nullptr, operands.getIntegersFrom(0), step.elementSize};
      array.storage = std::make_shared<Storage>(array.getByteSize());
      return array;
    }
    case Opcode::Constant:
      return view(resources.constants[step.index]
                      ? resources.constants[step.index]
                      : resources.loadConstant(step.index),
                  operands.getIntegersFrom(0), step.elementSize);
    case Opcode::Reshape:
      return view(operands.getArray(0).storage, operands.getIntegersFrom(1),
                  operands.getArray(0).elementSize);
    case Opcode::Write:
      return write(operands.getIntegersFrom(0), step.elementSize);
    case Opcode::Dim:
      if (step.index >= operands.getArray(0).shape.size())
        fail("an array has no dimension ", step.index);
      return operands.getArray(0).shape[step.index];
    case Opcode::Read:
      return read(operands.getArray(0), operands.getInteger(1), step.bits);
    default:
      int64_t a = operands.getInteger(0);
      int64_t b = operands.getInteger(1);
      if (step.op >= Opcode::Eq)
        return compare(step.op, a, b) ? -1 : 0;
      return signExtend(compute(step.op, a, b, step.bits), step.bits);
    }
  }

  /// Returns an array of all of `storage`.
  static Array view(std::shared_ptr<Storage> storage, Shape shape,
                    uint32_t elementSize) {
    Array array{std::move(storage), std::move(shape), elementSize};
    if (array.getByteSize() != array.storage->size)
      fail("cannot give the shape [", join(array.shape, ", ", std::identity()),
           "] to ", array.storage->size / elementSize, " elements");
    return array;
  }

  Array write(const Shape &integers, uint32_t elementSize) {
    std::vector<std::byte> bytes;
    for (const int64_t &integer : integers) {
      auto low = std::as_bytes(std::span(&integer, 1)).first(elementSize);
      bytes.insert(bytes.end(), low.begin(), low.end());
    }
    return {executor.write(bytes), {int64_t(integers.size())}, elementSize};
  }

  int64_t read(const Array &array, int64_t position, uint32_t bits) {
    uint64_t count = array.storage->size / array.elementSize;
    if (uint64_t(position) >= count)
      fail("cannot read element ", position, " of an array of ", count);
    uint64_t element = 0;
    uint32_t size = std::min<uint32_t>(array.elementSize, sizeof(element));
    executor.read(array.storage, position * array.elementSize,
                  std::as_writable_bytes(std::span(&element, 1)).first(size));
    return signExtend(element, std::min(bits, 8 * size));
  }

  /// The operands are a source and its offset, a destination and its offset,
  /// and a length, in bytes.
  void copy(const Operands &operands) {
    uint64_t length = operands.getInteger(4);
    for (size_t i : {0, 2}) {
      uint64_t size = operands.getArray(i).storage->size;
      uint64_t offset = operands.getInteger(i + 1);
      if (length != 0 && (offset > size || length > size - offset))
        fail("cannot copy ", int64_t(length), " bytes at offset ",
             int64_t(offset), " of an array of ", size, " bytes");
    }
    executor.copy(operands.getArray(0).storage, operands.getInteger(1),
                  operands.getArray(2).storage, operands.getInteger(3), length);
  }

  /// The operands are three counts of workgroups, an array for each binding,
  /// the push constants, and an offset for each movable binding.
  void launch(const vulkan::Pipeline &pipeline, const Operands &operands) {
    const bundle::Kernel &kernel = pipeline.kernel;
    std::array<uint32_t, 3> workgroups{};
    for (size_t i = 0; i < workgroups.size(); ++i)
      if (operands.getInteger(i) == 0)
        return;
    const TargetLimits &limits = executor.getDevice()->getTarget().limits;
    for (size_t i = 0; i < workgroups.size(); ++i) {
      int64_t count = operands.getInteger(i);
      if (uint64_t(count) > limits.workgroupCount[i])
        fail("kernel '", kernel.name, "' needs ", count, " workgroups along ",
             "xyz"[i], ", and the device allows ", limits.workgroupCount[i]);
      workgroups[i] = count;
    }

    size_t next = workgroups.size();
    if (executor.isProfiling() && !executor.hasDescribedWork())
      describeBindings(kernel, operands, next);
    std::vector<std::shared_ptr<Storage>> bindings(kernel.bindings.size());
    for (std::shared_ptr<Storage> &binding : bindings)
      binding = operands.getArray(next++).storage;
    std::vector<uint32_t> words;
    for (bundle::PushConstant kind : kernel.pushConstants) {
      int64_t value = operands.getInteger(next++);
      if (kind == bundle::PushConstant::Index && !std::in_range<int32_t>(value))
        fail("kernel '", kernel.name, "' is given the index ", value,
             ", which does not fit in 32 bits");
      words.push_back(uint32_t(value));
    }
    std::vector<uint64_t> offsets;
    for (const bundle::Binding &binding : kernel.bindings) {
      int64_t offset = binding.isMovable ? operands.getInteger(next++) : 0;
      if (offset < 0 || offset % bundle::kBindingAlignment != 0)
        fail("kernel '", kernel.name, "' is given the offset ", offset,
             ", which is not 0 or a positive multiple of ",
             bundle::kBindingAlignment);
      offsets.push_back(binding.offset + offset);
    }
    executor.launch(pipeline, workgroups, bindings, offsets, std::move(words));
  }

  const Resources &resources;
  Executor &executor;
  Values slots;
};

} // namespace

std::vector<Array> runtime::interpret(const Routine &routine,
                                      const Resources &resources,
                                      Executor &executor,
                                      std::span<const Array> arguments) {
  Interpreter interpreter(routine, resources, executor);
  std::vector<Array> results;
  for (const Value &value :
       interpreter.run(routine.body, {arguments.begin(), arguments.end()}))
    results.push_back(*value.array);
  return results;
}
