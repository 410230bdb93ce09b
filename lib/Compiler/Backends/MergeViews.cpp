//===- MergeViews.cpp - Fit a kernel's buffer variables to a limit --------===//
//
// Arrays that share a binding have a variable each, which is a *view* of the
// binding. Vulkan limits the bindings. OpenGL limits
// the variables, which it calls blocks. So where there are too many, the views
// of a binding become one array of 32-bit words:
//
//   %p = AccessChain @view[0, %i]       %p0 = AccessChain @words[0, 2 * %i]
//   %x = Load %p : vector<2xf32>   =>   %p1 = AccessChain @words[0, 2 * %i + 1]
//                                       %x = Bitcast (Load %p0, Load %p1)
//
//===----------------------------------------------------------------------===//

#include "Compiler/Backends/Passes.h"

#include "Finish/Finish.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_MERGEVIEWSPASS
#include "Compiler/Backends/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

namespace {
/// The variables of one binding, and the pointers to their elements.
struct Binding {
  uint32_t number = 0;
  SmallVector<spirv::GlobalVariableOp> views;
  SmallVector<spirv::AddressOfOp> addresses;
};
} // namespace

static Type getPointee(Value pointer) {
  return cast<spirv::PointerType>(pointer.getType()).getPointeeType();
}

/// Returns the number of words in a scalar or a vector.
static int32_t countWords(Type type) {
  return static_cast<int32_t>(
      cast<spirv::SPIRVType>(type).getSizeInBytes().value_or(0) / 4);
}

/// Whether `user` points at an element of a buffer or at a component of one,
/// which consists of whole words, and it is only loaded and stored or is itself
/// a word.
static bool isWordAccess(Operation *user) {
  auto chain = dyn_cast<spirv::AccessChainOp>(user);
  if (!chain || chain.getIndices().size() < 2)
    return false;
  Type element = getPointee(chain), scalar = getElementTypeOrSelf(element);
  return element.isSignlessInteger(32) ||
         (scalar.isIntOrFloat() && scalar.getIntOrFloatBitWidth() >= 32 &&
          llvm::all_of(chain->getUsers(),
                       llvm::IsaPred<spirv::LoadOp, spirv::StoreOp>));
}

/// Returns the scalar or vector of `type` that has the bits of `words`.
static Value joinWords(ImplicitLocOpBuilder &b, Type type,
                       ArrayRef<Value> words) {
  if (auto vector = dyn_cast<VectorType>(type)) {
    size_t each = words.size() / vector.getNumElements();
    SmallVector<Value> elements;
    for (; !words.empty(); words = words.drop_front(each))
      elements.push_back(
          joinWords(b, vector.getElementType(), words.take_front(each)));
    return spirv::CompositeConstructOp::create(b, type, elements);
  }
  Value bits = words.front();
  if (words.size() == 2)
    bits = spirv::CompositeConstructOp::create(
        b, VectorType::get(2, b.getI32Type()), words);
  return bits.getType() == type ? bits
                                : spirv::BitcastOp::create(b, type, bits);
}

/// The inverse of `joinWords`, which appends to `words`.
static void splitIntoWords(ImplicitLocOpBuilder &b, Value value,
                           SmallVectorImpl<Value> &words) {
  Type word = b.getI32Type();
  if (auto vector = dyn_cast<VectorType>(value.getType()))
    for (int32_t index : llvm::seq<int32_t>(vector.getNumElements()))
      splitIntoWords(b, spirv::CompositeExtractOp::create(b, value, index),
                     words);
  else if (countWords(value.getType()) == 2)
    splitIntoWords(
        b, spirv::BitcastOp::create(b, VectorType::get(2, word), value), words);
  else
    words.push_back(value.getType() == word
                        ? value
                        : spirv::BitcastOp::create(b, word, value));
}

/// Replaces `chain`, and the accesses through it, by accesses to `buffer`.
static void accessWords(spirv::AccessChainOp chain, Value buffer) {
  ImplicitLocOpBuilder b(chain.getLoc(), chain);
  Value index = chain.getIndices()[1];
  auto getIndex = [&](int32_t n) -> Value {
    return spirv::ConstantOp::create(b, index.getType(),
                                     b.getIntegerAttr(index.getType(), n));
  };
  Type element = getPointee(chain);
  int32_t count = countWords(element);
  auto block = cast<spirv::StructType>(getPointee(chain.getBasePtr()));
  Type outer =
      cast<spirv::CompositeType>(block.getElementType(0)).getElementType(0);
  Value first = spirv::IMulOp::create(b, index, getIndex(countWords(outer)));
  if (outer != element)
    first = spirv::IAddOp::create(
        b, first,
        spirv::IMulOp::create(b, chain.getIndices()[2], getIndex(count)));
  SmallVector<Value> pointers;
  for (int32_t n : llvm::seq(count)) {
    Value position = spirv::IAddOp::create(b, first, getIndex(n));
    pointers.push_back(spirv::AccessChainOp::create(
        b, buffer, ValueRange{chain.getIndices()[0], position}));
  }

  if (element.isSignlessInteger(32))
    chain.replaceAllUsesWith(pointers.front());
  for (Operation *access : llvm::make_early_inc_range(chain->getUsers())) {
    b.setInsertionPoint(access);
    SmallVector<Value> words;
    if (auto store = dyn_cast<spirv::StoreOp>(access)) {
      splitIntoWords(b, store.getValue(), words);
      for (auto [pointer, word] : llvm::zip_equal(pointers, words))
        spirv::StoreOp::create(b, pointer, word);
    } else {
      for (Value pointer : pointers)
        words.push_back(spirv::LoadOp::create(b, pointer));
      access->getResult(0).replaceAllUsesWith(joinWords(b, element, words));
    }
    access->erase();
  }
  chain.erase();
}

/// Makes the first view of `binding` an array of words, and erases the others.
static void merge(spirv::ModuleOp module, const Binding &binding) {
  spirv::GlobalVariableOp merged = binding.views.front();
  auto words = spirv::RuntimeArrayType::get(
      IntegerType::get(module.getContext(), 32), /*stride=*/4);
  merged.setType(
      spirv::PointerType::get(spirv::StructType::get(words, /*offsetInfo=*/0),
                              spirv::StorageClass::StorageBuffer));
  for (spirv::AddressOfOp address : binding.addresses) {
    OpBuilder builder(address);
    Value buffer =
        spirv::AddressOfOp::create(builder, address.getLoc(), merged);
    for (Operation *user : llvm::make_early_inc_range(address->getUsers()))
      accessWords(cast<spirv::AccessChainOp>(user), buffer);
    address.erase();
  }

  std::string readOnly = getAttrName(spirv::Decoration::NonWritable);
  std::string coherent = getAttrName(spirv::Decoration::Coherent);
  auto entry = *module.getOps<spirv::EntryPointOp>().begin();
  SmallVector<Attribute> interface(entry.getInterface().getValue());
  for (spirv::GlobalVariableOp view : llvm::drop_begin(binding.views)) {
    if (!view->hasAttr(readOnly))
      merged->removeAttr(readOnly);
    if (Attribute mark = view->getAttr(coherent))
      merged->setAttr(coherent, mark);
    llvm::erase(interface, SymbolRefAttr::get(view));
    view.erase();
  }
  entry.setInterfaceAttr(ArrayAttr::get(module.getContext(), interface));
}

static LogicalResult fitVariables(spirv::ModuleOp module, size_t limit) {
  llvm::MapVector<uint32_t, Binding> bindings;
  DenseMap<StringRef, uint32_t> numbers;
  for (auto variable : module.getOps<spirv::GlobalVariableOp>())
    if (std::optional<uint32_t> number = variable.getBinding()) {
      bindings[*number].number = *number;
      bindings[*number].views.push_back(variable);
      numbers[variable.getSymName()] = *number;
    }
  size_t count = numbers.size();
  module.walk([&](spirv::AddressOfOp address) {
    if (auto found = numbers.find(address.getVariable());
        found != numbers.end())
      bindings[found->second].addresses.push_back(address);
  });

  // Words give up wide accesses, so as few bindings as possible are merged.
  auto sorted = llvm::to_vector(llvm::make_second_range(bindings));
  llvm::sort(sorted, [](const Binding &a, const Binding &b) {
    return std::pair(a.views.size(), a.number) >
           std::pair(b.views.size(), b.number);
  });
  for (const Binding &binding : sorted)
    if (count > limit && binding.views.size() > 1 &&
        llvm::all_of(binding.addresses, [](spirv::AddressOfOp address) {
          return llvm::all_of(address->getUsers(), isWordAccess);
        })) {
      merge(module, binding);
      count -= binding.views.size() - 1;
    }
  if (count > limit)
    return emitError(module.getLoc())
           << "the kernel needs " << count
           << " storage blocks, but the target has " << limit
           << "; raise the target's storage_buffers if the device has more";
  return success();
}

namespace {
struct MergeViewsPass : tospirv::impl::MergeViewsPassBase<MergeViewsPass> {
  void runOnOperation() override {
    KernelOp kernel = getOperation();
    size_t limit = getTarget(kernel).limits.storageBuffers;
    for (auto module : kernel.getOps<spirv::ModuleOp>())
      if (failed(fitVariables(module, limit)))
        return signalPassFailure();
  }
};
} // namespace
