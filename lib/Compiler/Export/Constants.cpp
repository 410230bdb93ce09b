//===- Constants.cpp - The constants of a bundle --------------------------===//
//
// A constant's file has the layout of an array on the device. That is usually
// how MLIR stores the attribute too, and then its bytes are used as they are.
// The exceptions are converted:
//
//   a splat               MLIR stores one element
//   i1                    MLIR packs bits; the device has a byte for each
//   index                 MLIR has 64 bits; the device has 32
//   tf32, i24 and so on   the device rounds their size up to a power of two
//
//===----------------------------------------------------------------------===//

#include "Compiler/Export/Constants.h"

#include "Compiler/IR/Dialect.h"
#include "Compiler/IR/Types.h"
#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;
using namespace mlir::tospirv;

FailureOr<ArrayRef<char>> ConstantPool::getBytes(Location loc, ShapedType type,
                                                 ElementsAttr value) {
  Type element = type.getElementType();
  size_t size = getStorageSize(element), count = type.getNumElements();
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(value)) {
    ArrayRef<char> data = resource.getData();
    size_t expected = count * (element.isIndex() ? sizeof(int64_t) : size);
    if (data.size() != expected)
      return emitError(loc)
             << "the resource '" << resource.getRawHandle().getKey() << "' has "
             << data.size() << " bytes, but " << type << " needs " << expected;
    if (!element.isIndex())
      return data;
    value = DenseElementsAttr::getFromRawBuffer(type, data);
  }
  auto dense = dyn_cast<DenseIntOrFPElementsAttr>(value);
  if (!dense)
    return emitError(loc, "a constant must be dense or a dense_resource");
  ArrayRef<char> raw = dense.getRawData();
  if (raw.size() == size * count && !element.isInteger(1) && !element.isIndex())
    return raw;

  std::vector<char> &bytes = converted.emplace_back();
  bytes.reserve(size * count);
  if (!element.isIntOrIndex()) {
    auto complex = dyn_cast<ComplexType>(element);
    Type real = complex ? complex.getElementType() : element;
    size_t stored = llvm::divideCeil(real.getIntOrFloatBitWidth(), 8);
    size_t padding = getStorageSize(real) - stored;
    // Starting again at the end of `raw` repeats a splat.
    for (size_t at = 0; bytes.size() < size * count;
         at = (at + stored) % raw.size()) {
      llvm::append_range(bytes, raw.slice(at, stored));
      bytes.insert(bytes.end(), padding, 0);
    }
    return ArrayRef<char>(bytes);
  }
  for (const APInt &integer : dense.getValues<APInt>()) {
    if (element.isIndex() && !integer.isSignedIntN(32))
      return emitError(loc) << "the index " << integer.getSExtValue()
                            << " does not fit in 32 bits";
    for (size_t byte = 0; byte < size; ++byte)
      bytes.push_back(static_cast<char>(integer.getZExtValue() >> (8 * byte)));
  }
  return ArrayRef<char>(bytes);
}

FailureOr<Contents> ConstantPool::getContents(Location loc, ShapedType type,
                                              ElementsAttr value) {
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(value);
      resource && !resource.getRawHandle().getBlob())
    return weights.getContents(loc, resource);
  FailureOr<ArrayRef<char>> bytes = getBytes(loc, type, value);
  if (failed(bytes))
    return failure();
  return Contents(std::as_bytes(std::span(bytes->data(), bytes->size())));
}

uint32_t ConstantPool::addFile(const Contents &contents) {
  uint32_t number = constants.size();
  files.push_back({("constant_" + Twine(number) + ".bin").str(), contents});
  constants.push_back({files.back().name, contents.size()});
  return number;
}

/// Returns the number of a constant with these bytes, which may be a new one.
FailureOr<uint32_t> ConstantPool::intern(Location loc,
                                         const Contents &contents) {
  Result<uint32_t> checksum = contents.getChecksum();
  if (!checksum)
    return emitError(loc, checksum.error());
  for (const auto &[other, number] : llvm::make_second_range(
           llvm::make_range(shared.equal_range(*checksum)))) {
    Result<bool> isEqual = contents.equals(other);
    if (!isEqual)
      return emitError(loc, isEqual.error());
    if (*isEqual)
      return number;
  }
  uint32_t number = addFile(contents);
  shared.emplace(*checksum, std::pair(contents, number));
  return number;
}

/// Whether every bit of `value` is zero, as it is taken to be if that is null.
static bool isZero(ElementsAttr value) {
  auto dense = dyn_cast_if_present<DenseIntOrFPElementsAttr>(value);
  return !value || (dense && dense.isSplat() &&
                    llvm::all_of(dense.getRawData(), std::logical_not()));
}

FailureOr<uint32_t> ConstantPool::add(Location loc, ShapedType type,
                                      ElementsAttr value, StringAttr global) {
  // The globals that the compiler adds may differ between variants.
  auto [entry, isNew] = numbers.try_emplace(
      {global ? Attribute(global) : value, type}, constants.size());
  uint32_t &number = entry->second;
  if (!isNew)
    return number;
  if (isZero(value)) {
    constants.push_back({"", uint64_t(getStorageBytes(type))});
    return number;
  }
  FailureOr<Contents> contents = getContents(loc, type, value);
  if (failed(contents))
    return failure();
  if (global)
    return addFile(*contents);
  // Resources with different names are different attributes.
  FailureOr<uint32_t> equal = intern(loc, *contents);
  if (succeeded(equal))
    number = *equal;
  return equal;
}
