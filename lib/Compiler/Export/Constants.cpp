//===- Constants.cpp - The constants of a bundle --------------------------===//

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
  if (!value)
    return ArrayRef<char>(converted.emplace_back(size * count));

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
    for (size_t copies = 0; copies < count; ++copies)
      llvm::append_range(bytes, raw);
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

FailureOr<uint32_t> ConstantPool::add(Location loc, ShapedType type,
                                      ElementsAttr value, StringAttr global) {
  auto [entry, isNew] =
      numbers.try_emplace(global ? Attribute(global) : value, files.size());
  if (!isNew)
    return entry->second;
  FailureOr<ArrayRef<char>> bytes = getBytes(loc, type, value);
  if (failed(bytes))
    return failure();
  files.push_back({("constant_" + Twine(files.size()) + ".bin").str(),
                   std::as_bytes(std::span(bytes->data(), bytes->size()))});
  return entry->second;
}
