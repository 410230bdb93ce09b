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
static uint64_t calculate(Opcode op, int64_t a, int64_t b, uint32_t bits) {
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

/// Returns the result of arithmetic or a comparison.
static int64_t compute(Opcode op, int64_t a, int64_t b, uint32_t bits) {
  if (op >= Opcode::Eq)
    return compare(op, a, b) ? -1 : 0;
  return signExtend(calculate(op, a, b, bits), bits);
}

//===----------------------------------------------------------------------===//
// Steps
//===----------------------------------------------------------------------===//

namespace {

/// A view of the values in some slots of a routine.
struct Operands {
  int64_t getInteger(size_t i) const {
    return routine.integers[slots[i].index];
  }
  const Array &getArray(size_t i) const {
    return routine.arrays[slots[i].index];
  }

  /// Replaces `integers` with those from `first` on.
  void getIntegers(size_t first, Shape &integers) const {
    integers.resize(slots.size() - first);
    for (size_t i = 0; i < integers.size(); ++i)
      integers[i] = getInteger(first + i);
  }

  const Routine &routine;
  std::span<const Slot> slots;
};

/// One call of a routine.
class Interpreter {
public:
  Interpreter(Routine &routine, Resources &resources, Executor &executor)
      : routine(routine), resources(resources), executor(executor) {}

  /// Runs the body, whose arguments have their values. Its results keep theirs.
  void run() {
    try {
      run(routine.body);
    } catch (...) {
      for (Array &array : routine.arrays)
        array.storage = nullptr;
      throw;
    }
  }

  void assign(std::span<const Slot> targets, const Operands &values) {
    for (size_t i = 0; i < targets.size(); ++i) {
      if (targets[i].isArray)
        routine.arrays[targets[i].index] = values.getArray(i);
      else
        routine.integers[targets[i].index] = values.getInteger(i);
    }
  }

  /// Drops the references that dead arrays hold, which may free their storage.
  void release(std::span<const Slot> slots) {
    for (Slot slot : slots)
      routine.arrays[slot.index].storage = nullptr;
  }

private:
  void run(const Region &region) {
    release(region.deadOnEntry);
    const Details *details = region.details.data();
    for (const Instruction &instruction : region.instructions) {
      if (instruction.hasDescription) {
        executor.setFlops(routine.integers[instruction.flops.index]);
        if (executor.isProfiling())
          describe(*details->step->description, {routine, details->described});
      }
      Operands operands{routine, routine.get(instruction.operands)};
      // Nearly all steps are arithmetic or comparisons, in which no array dies.
      if (instruction.op >= Opcode::Add && instruction.op <= Opcode::LeU) {
        routine.integers[instruction.result.index] =
            compute(instruction.op, operands.getInteger(0),
                    operands.getInteger(1), instruction.bits);
      } else {
        execute(instruction, *details, operands);
        release(routine.get(instruction.deadAfter));
      }
      ++details;
    }
  }

  /// Gives `targets` the results of `region`, after the first `skipped`.
  void leave(const Region &region, std::span<const Slot> targets,
             size_t skipped = 0) {
    assign(targets, {routine, std::span(region.results).subspan(skipped)});
    release(region.deadOnExit);
  }

  void execute(const Instruction &instruction, const Details &details,
               const Operands &operands) {
    switch (instruction.op) {
    case Opcode::Integer:
      return;
    case Opcode::Select:
      return assign({&instruction.result, 1},
                    {routine, operands.slots.subspan(
                                  operands.getInteger(0) != 0 ? 1 : 2)});
    case Opcode::Assert:
      if (operands.getInteger(0) == 0)
        fail(details.step->message);
      return;
    case Opcode::Copy:
      return copy(operands);
    case Opcode::Launch:
      return launch(resources.pipelines[instruction.index], operands);
    case Opcode::Call: {
      Routine &procedure = resources.procedures[instruction.index];
      Interpreter callee(procedure, resources, executor);
      callee.assign(procedure.body.arguments, operands);
      return callee.run();
    }
    case Opcode::ClearLog:
      return clearLog(executor, operands.getArray(0).storage);
    case Opcode::PrintLog:
      return printLog(executor, operands.getArray(0).storage,
                      details.step->formats);
    case Opcode::If: {
      const Region &taken =
          details.regions[operands.getInteger(0) != 0 ? 0 : 1];
      run(taken);
      return leave(taken, details.results);
    }
    case Opcode::Write:
      routine.arrays[instruction.result.index] =
          write(operands, instruction.elementSize);
      return;
    case Opcode::While:
      return runLoop(details, operands);
    default:
      if (instruction.result.isArray)
        makeArray(instruction, operands,
                  routine.arrays[instruction.result.index]);
      else
        routine.integers[instruction.result.index] =
            getInteger(instruction, operands);
    }
  }

  void describe(const bundle::Description &description,
                const Operands &values) {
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
      std::string shape =
          concat("[", join(array.shape, "x", std::identity()), "]");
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
  void runLoop(const Details &loop, const Operands &initial) {
    const Region &before = loop.regions[0], &after = loop.regions[1];
    assign(before.arguments, initial);
    release(loop.deadOnEntry);
    for (run(before); routine.integers[before.results[0].index] != 0;
         run(before)) {
      leave(before, after.arguments, 1);
      run(after);
      leave(after, before.arguments);
    }
    leave(before, loop.results, 1);
  }

  int64_t getInteger(const Instruction &instruction, const Operands &operands) {
    switch (instruction.op) {
    case Opcode::BufferRange:
      return executor.getDevice()->getTarget().limits.storageBufferRange;
    case Opcode::Truncate:
      return signExtend(operands.getInteger(0), instruction.bits);
    case Opcode::ZeroExtend:
      return int64_t(zeroExtend(operands.getInteger(0), instruction.bits));
    case Opcode::Dim:
      if (instruction.index >= operands.getArray(0).shape.size())
        fail("an array has no dimension ", instruction.index);
      return operands.getArray(0).shape[instruction.index];
    default:
      return read(operands.getArray(0), operands.getInteger(1),
                  instruction.bits);
    }
  }

  /// The slot's shape has kept its memory since the last call, so it is filled
  /// in place.
  void makeArray(const Instruction &instruction, const Operands &operands,
                 Array &array) {
    bool isReshape = instruction.op == Opcode::Reshape;
    operands.getIntegers(isReshape ? 1 : 0, array.shape);
    array.elementSize =
        isReshape ? operands.getArray(0).elementSize : instruction.elementSize;
    switch (instruction.op) {
    case Opcode::Alloc:
      array.storage = std::make_shared<Storage>(array.getByteSize());
      return;
    case Opcode::Constant:
      return view(resources.constants[instruction.index]
                      ? resources.constants[instruction.index]
                      : resources.loadConstant(instruction.index),
                  array);
    default:
      return view(operands.getArray(0).storage, array);
    }
  }

  /// Makes `array`, which has its shape, an array of all of `storage`.
  static void view(StorageRef storage, Array &array) {
    if (array.getByteSize() != storage->size)
      fail("cannot give the shape [", join(array.shape, ", ", std::identity()),
           "] to ", storage->size / array.elementSize, " elements");
    array.storage = std::move(storage);
  }

  Array write(const Operands &operands, uint32_t elementSize) {
    std::vector<std::byte> bytes;
    for (size_t i = 0; i < operands.slots.size(); ++i) {
      int64_t integer = operands.getInteger(i);
      auto low = std::as_bytes(std::span(&integer, 1)).first(elementSize);
      bytes.insert(bytes.end(), low.begin(), low.end());
    }
    return {executor.write(bytes), {std::ssize(operands.slots)}, elementSize};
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
    words.reserve(kernel.pushConstants.size());
    for (bundle::PushConstant kind : kernel.pushConstants) {
      int64_t value = operands.getInteger(next++);
      if (kind == bundle::PushConstant::Index && !std::in_range<int32_t>(value))
        fail("kernel '", kernel.name, "' is given the index ", value,
             ", which does not fit in 32 bits");
      words.push_back(uint32_t(value));
    }
    std::vector<uint64_t> offsets;
    offsets.reserve(kernel.bindings.size());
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

  Routine &routine;
  Resources &resources;
  Executor &executor;
};

} // namespace

std::vector<Array> runtime::interpret(Routine &routine, Resources &resources,
                                      Executor &executor,
                                      std::span<const Array> arguments) {
  std::vector<Array> results(routine.body.results.size());
  for (size_t i = 0; i < arguments.size(); ++i)
    routine.arrays[routine.body.arguments[i].index] = arguments[i];
  Interpreter interpreter(routine, resources, executor);
  interpreter.run();
  for (size_t i = 0; i < results.size(); ++i)
    results[i] = routine.arrays[routine.body.results[i].index];
  interpreter.release(routine.body.deadOnExit);
  return results;
}
