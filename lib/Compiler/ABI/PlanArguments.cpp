//===- PlanArguments.cpp - Which bindings a kernel's arguments get --------===//
//
// Chooses among the remedies that ArgumentPlan.h describes, without changing
// any IR. Pieces take bindings and sharing frees them, so the plan first cuts
// the large arrays, and then shares small ones until the kernel fits.
//
//===----------------------------------------------------------------------===//

#include "Compiler/ABI/ArgumentPlan.h"

#include "Bundle/Manifest.h"
#include "Common/Runs.h"
#include "Compiler/IR/Types.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Quirks/MaskedIterations.h"
#include "Compiler/Rewrites/SplitRuns.h"
#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::tospirv;
using Buffer = ArgumentPlan::Buffer;
using Word = ArgumentPlan::Word;

/// The most pieces for an array of unknown size. Each piece adds a branch to
/// every access. With Vulkan's least range, 128 MiB, these cover 1 GiB.
static constexpr int64_t kMaxDynamicPieces = 8;
/// The most pieces for any window. With that range they cover 8 GiB, which is
/// the largest array of 32-bit elements.
static constexpr int64_t kMaxWindowPieces = 64;

static void noteReadsAndWrites(Value memref, Buffer &buffer) {
  for (Operation *user : memref.getUsers()) {
    if (isMemRefView(user)) {
      noteReadsAndWrites(user->getResult(0), buffer);
      continue;
    }
    // An op that is not known only to store, or only to read, may do both.
    buffer.read |= !isa<memref::StoreOp, vector::StoreOp>(user);
    buffer.write |= !hasSingleEffect<MemoryEffects::Read>(user, memref);
  }
}

int64_t tospirv::getAccessedBytes(Operation *access) {
  Type element = getElementTypeOrSelf(getElementAccess(access)->memref.get());
  return getStorageSize(element) * (isRun(access) ? getRunLength(access) : 1);
}

std::optional<SmallVector<Operation *>>
tospirv::findElementAccesses(Value argument) {
  if (!llvm::all_of(argument.getUsers(), [](Operation *op) {
        return getElementAccess(op).has_value();
      }))
    return std::nullopt;
  return llvm::to_vector(argument.getUsers());
}

int64_t tospirv::getPieceBytes(const TargetLimits &limits) {
  return llvm::bit_floor(limits.storageBufferRange);
}

std::optional<int64_t> tospirv::getStaticBytes(Value memref) {
  auto type = cast<MemRefType>(memref.getType());
  if (!type.hasStaticShape())
    return std::nullopt;
  return getStorageBytes(type);
}

/// Returns the plan that ignores all limits: a binding for each array, and
/// words for each scalar. Unused arguments are dropped unless `keepsArguments`.
static FailureOr<ArgumentPlan> listArguments(gpu::GPUFuncOp function,
                                             bool keepsArguments) {
  ArgumentPlan plan;
  for (unsigned number : llvm::seq(function.getNumArguments())) {
    BlockArgument argument = function.getArgument(number);
    Type type = argument.getType();
    if (argument.use_empty() && !keepsArguments)
      continue;
    if (isa<MemRefType>(type)) {
      Buffer &buffer = plan.buffers.emplace_back(Buffer{number});
      noteReadsAndWrites(argument, buffer);
      continue;
    }
    if (!isa<IndexType, IntegerType, FloatType>(type) || !isStorable(type))
      return emitError(argument.getLoc())
             << "a kernel takes memrefs, integers and floats, not " << type;
    plan.words.push_back({number, Word::Kind::Low});
    if (getStorageSize(type) > 4)
      plan.words.push_back({number, Word::Kind::High});
  }
  auto isMarked = [&](const Buffer &buffer) {
    return function.getArgAttr(buffer.argument, kAliasedAttrName) != nullptr;
  };
  if (llvm::any_of(plan.buffers, [&](const Buffer &buffer) {
        return buffer.write && isMarked(buffer);
      }))
    for (Buffer &buffer : plan.buffers)
      buffer.isAliased = isMarked(buffer);
  return plan;
}

/// Whether an op uses `memref` that cannot be given a view in its place: one of
/// another dialect that is no indexed access.
static bool needsOwnPointer(Value memref) {
  return llvm::any_of(memref.getUsers(), [](Operation *user) {
    if (isMemRefView(user))
      return needsOwnPointer(user->getResult(0));
    return !getElementAccess(user) &&
           !isa_and_present<gpu::GPUDialect, memref::MemRefDialect,
                            scf::SCFDialect, vector::VectorDialect>(
               user->getDialect()) &&
           !isa<arith::SelectOp, func::CallOp>(user);
  });
}

/// Moves buffers to the shared binding, cheapest to copy first, while the
/// kernel has more bindings than the target. That binding takes at most
/// `sharedLimit` bytes. All but the first buffer in it are views, so it can
/// take only one that needs its own pointer. Returns the number of bindings.
static int64_t shareBuffers(ArgumentPlan &plan, gpu::GPUFuncOp function,
                            bool hasStatus, const TargetLimits &limits,
                            int64_t sharedLimit) {
  int64_t sharedBytes = 0;
  auto getBytes = [&](const Buffer &buffer) {
    return getStaticBytes(function.getArgument(buffer.argument));
  };
  auto mustBeFirst = [&](const Buffer &buffer) {
    return needsOwnPointer(function.getArgument(buffer.argument));
  };
  // The bytes to copy, in and perhaps out again, or INT64_MAX if the buffer
  // cannot be shared.
  auto getCost = [&](const Buffer &buffer) {
    // A copy would not see what is written through an alias.
    if (buffer.pieces > 1 || buffer.isAliased ||
        sharedBytes + getBytes(buffer).value_or(0) > sharedLimit ||
        (mustBeFirst(buffer) && !plan.sharedBuffers.empty() &&
         mustBeFirst(plan.sharedBuffers.front())))
      return INT64_MAX;
    return getBytes(buffer).value_or(limits.storageBufferRange) *
           (buffer.write ? 2 : 1);
  };
  while (true) {
    plan.numPushed =
        std::min<size_t>(plan.words.size(), limits.pushConstantBytes / 4);
    int64_t needed =
        llvm::count(std::array{!plan.sharedBuffers.empty(),
                               plan.numPushed < plan.words.size(), hasStatus},
                    true);
    for (const Buffer &buffer : plan.buffers)
      needed += buffer.pieces;
    Buffer *cheapest = llvm::min_element(
        plan.buffers, [&](const Buffer &lhs, const Buffer &rhs) {
          return getCost(lhs) < getCost(rhs);
        });
    if (needed <= limits.storageBuffers || getCost(*cheapest) == INT64_MAX)
      return needed;
    sharedBytes += llvm::alignTo(getBytes(*cheapest).value_or(0),
                                 bundle::kBindingAlignment);
    // The offsets are the last words, in the order of the buffers.
    size_t later = mustBeFirst(*cheapest) ? plan.sharedBuffers.size() : 0;
    plan.sharedBuffers.insert(plan.sharedBuffers.end() - later, *cheapest);
    plan.words.insert(plan.words.end() - later,
                      {cheapest->argument, Word::Kind::Offset});
    plan.buffers.erase(cheapest);
  }
}

/// Returns how many pieces `memref` can make use of.
static int64_t countPieces(Value memref, const TargetLimits &limits) {
  auto getCount = [&](int64_t bytes) {
    return llvm::divideCeilSigned(bytes, getPieceBytes(limits));
  };
  if (std::optional<int64_t> bytes = getStaticBytes(memref))
    return getCount(*bytes);
  // No array has more than INT32_MAX elements, so no index in 32 bits could
  // reach a piece beyond those.
  Type element = cast<MemRefType>(memref.getType()).getElementType();
  return std::min<int64_t>(
      kMaxDynamicPieces,
      getCount(int64_t(INT32_MAX) * getStorageSize(element)));
}

bool tospirv::suitsAddress(OpOperand &use) {
  return isa<memref::LoadOp, vector::LoadOp>(use.getOwner()) &&
         isInUnmaskedLoop(use.getOwner());
}

void tospirv::chooseAddresses(ArgumentPlan &plan, gpu::GPUFuncOp function,
                              const TargetLimits &limits) {
  size_t count = 0;
  for (Buffer &buffer : plan.buffers) {
    Value memref = function.getArgument(buffer.argument);
    buffer.isAddressed = !buffer.write && !buffer.isAliased &&
                         buffer.pieces == 1 && !buffer.isWindowed &&
                         llvm::any_of(memref.getUses(), suitsAddress) &&
                         bundle::getAddressOffset(plan.numPushed, count + 1) <=
                             limits.pushConstantBytes;
    count += buffer.isAddressed ? 1 : 0;
  }
}

FailureOr<ArgumentPlan> tospirv::planArguments(gpu::GPUFuncOp function,
                                               bool hasStatus,
                                               const TargetLimits &limits,
                                               const BindingOptions &options) {
  FailureOr<ArgumentPlan> listed =
      listArguments(function, options.keepsArguments);
  if (failed(listed))
    return failure();
  ArgumentPlan plan;
  int64_t needed = 0;
  auto fits = [&](int64_t maxPieces, int64_t sharedLimit) {
    plan = *listed;
    for (Buffer &buffer : plan.buffers) {
      Value memref = function.getArgument(buffer.argument);
      buffer.isWindowed = llvm::is_contained(options.windowed, buffer.argument);
      std::optional<int64_t> bytes = getStaticBytes(memref);
      bool isCut = buffer.isWindowed
                       ? llvm::is_contained(options.inPieces, buffer.argument)
                       : bytes > limits.storageBufferRange &&
                             findElementAccesses(memref);
      if (isCut)
        buffer.pieces =
            std::clamp<int64_t>(countPieces(memref, limits), 1, maxPieces);
    }
    needed = shareBuffers(plan, function, hasStatus, limits, sharedLimit);
    return needed <= limits.storageBuffers;
  };

  // An author's kernel gets no remedy. A fallback gets as many pieces as fit.
  // Any other kernel gets all the pieces that it needs or, failing that, none.
  if (options.keepsArguments) {
    if (fits(/*maxPieces=*/1, /*sharedLimit=*/-1))
      return plan;
  } else if (!options.windowed.empty()) {
    for (int64_t pieces =
             std::min<int64_t>(limits.storageBuffers, kMaxWindowPieces);
         pieces > 0; --pieces)
      if (fits(pieces, /*sharedLimit=*/INT64_MAX))
        return plan;
  } else if (fits(/*maxPieces=*/INT64_MAX, limits.storageBufferRange) ||
             (options.mayExceedRange &&
              fits(/*maxPieces=*/1, /*sharedLimit=*/INT64_MAX))) {
    return plan;
  }
  return emitError(function.getLoc())
         << "the kernel needs " << needed
         << " storage buffers, but the target has " << limits.storageBuffers
         << "; compile for the device, whose target `tospirv-run "
            "--dump-target` prints";
}
