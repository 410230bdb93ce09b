//===- LowerPrints.cpp - Make kernels print into a log --------------------===//
//
// Vulkan's debug printf shows nothing unless a tool sits between the program
// and the driver, and other graphics APIs have no such thing. So a launch that
// prints also gets an ordinary array, its *log* (Bundle/PrintLog.h):
//
//   gpu.launch ... { gpu.printf "%d\n", %x : i32 }
//
// becomes
//
//   %log = memref.alloc()
//   tospirv.clear_log %log
//   gpu.launch ... {
//     %number = memref.atomic_rmw addi %one, %log[0]
//     scf.if %number < capacity { store the record at 1 + %number * size }
//   }
//   tospirv.print_log %log ["%d\n"]
//
// The host has no floats or vectors. So a print outside any kernel has already
// been given a launch of one invocation, and takes the same path.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Placement/LowerPrints.h"

#include "Bundle/PrintLog.h"
#include "Common/Printing.h"
#include "Compiler/IR/Dialect.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/PassBase.h"
#include "ConvertToSPIRV/IndexArithmetic.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace mlir::tospirv;

/// The size of a log, which has room for over a million prints of one value.
/// The runtime reads back only the part that was written.
constexpr int64_t kLogBytes = int64_t(32) << 20;
/// A log takes at most one part in this many of a binding, because it may have
/// to share that with other arrays. Vulkan's least range has four of the above.
constexpr int64_t kLogsPerBinding = 4;

/// Returns the indices by which the host sorts the records of `launch`, so that
/// each invocation's text stays together, in the order of a loop on the CPU. A
/// barrier orders the invocations of a workgroup in time, and sorting them
/// would undo that.
static std::array<Value, bundle::kRecordKeyWords>
buildKey(gpu::LaunchOp launch) {
  auto builder = OpBuilder::atBlockBegin(&launch.getBody().front());
  IndexArithmetic math(builder, launch.getLoc());
  gpu::KernelDim3 group = launch.getBlockIds(), id = launch.getThreadIds(),
                  size = launch.getBlockSize();
  Value invocation = math.constant(0);
  if (!contains(launch, llvm::IsaPred<gpu::BarrierOp>))
    invocation =
        math.linearize(id.x, math.linearize(id.y, id.z, size.y), size.x);
  return {group.z, group.y, group.x, invocation};
}

/// Returns the i32 words of a record.
static SmallVector<Value> buildRecord(ImplicitLocOpBuilder &b,
                                      ArrayRef<Value> key, size_t format,
                                      ArrayRef<Value> values) {
  Type i32 = b.getI32Type();
  SmallVector<Value> words;
  for (Value index : key)
    words.push_back(b.createOrFold<arith::IndexCastOp>(i32, index));
  words.push_back(
      arith::ConstantIntOp::create(b, i32, static_cast<int64_t>(format)));
  for (Value value : values) {
    Type type = b.getIntegerType(value.getType().getIntOrFloatBitWidth());
    if (value.getType() != type)
      value = arith::BitcastOp::create(b, type, value);
    if (type == i32) {
      words.push_back(value);
      continue;
    }
    Value high = arith::ShRUIOp::create(
        b, value, arith::ConstantIntOp::create(b, type, 32));
    for (Value half : {value, high})
      words.push_back(arith::TruncIOp::create(b, i32, half));
  }
  return words;
}

/// Appends `record` to `log`, which has room for `capacity` records of `size`.
static void buildAppend(ImplicitLocOpBuilder b, Value log, int64_t capacity,
                        int64_t size, ArrayRef<Value> record) {
  IndexArithmetic math(b, b.getLoc());
  auto getWord = [&](int64_t value) -> Value {
    return arith::ConstantIntOp::create(b, value, /*width=*/32);
  };
  Value number = memref::AtomicRMWOp::create(b, arith::AtomicRMWKind::addi,
                                             getWord(1), log, math.constant(0));
  // The minimum shows the range analysis that the stores are in bounds.
  Value slot = arith::MinUIOp::create(b, number, getWord(capacity - 1));
  Value hasRoom =
      arith::CmpIOp::create(b, arith::CmpIPredicate::eq, number, slot);
  Value first =
      math.mul(arith::IndexCastUIOp::create(b, b.getIndexType(), slot),
               math.constant(size));
  b.setInsertionPoint(scf::IfOp::create(b, hasRoom).thenYield());
  for (auto [offset, word] : llvm::enumerate(record))
    memref::StoreOp::create(
        b, word, log,
        math.add(first, math.constant(1 + static_cast<int64_t>(offset))));
}

/// Returns `format` for a manifest. That is JSON, which holds only UTF-8, so
/// any other byte is escaped.
static std::string spellInUTF8(const Format &format) {
  std::string bytes = format.str(), text;
  StringRef rest = bytes;
  for (size_t valid = 0; !llvm::json::isUTF8(rest, &valid);
       rest = rest.drop_front(valid + 1)) {
    text += rest.take_front(valid);
    text += Format::kByteEscape;
    text += llvm::toHex(rest.substr(valid, 1));
  }
  return text + rest.str();
}

static void lowerPrintsIn(gpu::LaunchOp launch, ArrayRef<Operation *> prints,
                          const TargetDescription &target) {
  SmallVector<Printout, 1> printouts;
  SmallVector<Format, 1> formats;
  for (Operation *op : prints) {
    OpBuilder builder(op);
    formats.push_back(
        printouts.emplace_back(buildPrintout(builder, op)).format);
  }
  auto size = static_cast<int64_t>(bundle::getRecordWords(formats));
  int64_t words =
      std::min<int64_t>(kLogBytes,
                        target.limits.storageBufferRange / kLogsPerBinding) /
      4;
  int64_t capacity = std::max<int64_t>((words - 1) / size, 1);

  ImplicitLocOpBuilder host(launch.getLoc(), launch);
  Value log = memref::AllocOp::create(
      host, NameLoc::get(host.getStringAttr("log"), host.getLoc()),
      MemRefType::get(1 + capacity * size, host.getI32Type()));
  ClearLogOp::create(host, log);
  std::array key = buildKey(launch);
  // For tools such as RenderDoc, and for other engines that run the bundle.
  bool hasDebugPrintf = target.backend == TargetDescription().backend &&
                        target.hasExtension("SPV_KHR_non_semantic_info");
  SmallVector<Attribute> spellings;
  for (auto [index, op, printout] : llvm::enumerate(prints, printouts)) {
    ImplicitLocOpBuilder b(op->getLoc(), op);
    spellings.push_back(b.getStringAttr(spellInUTF8(printout.format)));
    buildAppend(b, log, capacity, size,
                buildRecord(b, key, index, printout.values));
    if (hasDebugPrintf && suitsDebugPrintf(printout.format))
      gpu::PrintfOp::create(b, printout.format.str(), printout.values);
    op->erase();
  }
  host.setInsertionPointAfter(launch);
  PrintLogOp::create(host, log, host.getArrayAttr(spellings));
}

bool tospirv::hasLog(gpu::LaunchOp launch) {
  return isa_and_present<PrintLogOp>(launch->getNextNode());
}

LogicalResult tospirv::lowerPrints(func::FuncOp function) {
  llvm::MapVector<gpu::LaunchOp, SmallVector<Operation *>> prints;
  if (failed(verifyEach(function, [&](Operation *op) -> LogicalResult {
        if (!isPrint(op))
          return success();
        auto launch = op->getParentOfType<gpu::LaunchOp>();
        if (!launch)
          return op->emitError() << "'" << op->getName()
                                 << "' cannot print from inside this op; move "
                                    "it to a loop or a linalg.generic";
        prints[launch].push_back(op);
        return success();
      })))
    return failure();
  for (auto &[launch, ops] : prints)
    lowerPrintsIn(launch, ops, getTarget(function));
  return success();
}
