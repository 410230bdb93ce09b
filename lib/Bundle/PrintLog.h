//===- PrintLog.h - What a kernel prints ------------------------*- C++ -*-===//
//
// A kernel cannot format text. One that prints takes an array of 32-bit words,
// its *log*, and appends a *record* to it for each print. After the launch, the
// host formats the records.
//
// The log's first word counts the prints, including those for which it had no
// room. The records follow, and all have the same size.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_BUNDLE_PRINTLOG_H
#define CONVERTTOSPIRV_LIB_BUNDLE_PRINTLOG_H

#include "Support/Format.h"

#include <algorithm>
#include <span>

namespace mlir::tospirv::bundle {

/// A record starts with this many words by which the host sorts them, the most
/// significant first.
constexpr size_t kRecordKeyWords = 4;

/// Returns the size of a record. After its key come the index of its format in
/// `formats`, and the values: two words for a field of 64 bits, the low one
/// first, and one for any other.
inline size_t getRecordWords(std::span<const Format> formats) {
  size_t most = 0;
  for (const Format &format : formats)
    most = std::max<size_t>(
        most, format.fields.size() +
                  std::ranges::count(format.fields, 64U, &FormatField::bits));
  return kRecordKeyWords + 1 + most;
}

} // namespace mlir::tospirv::bundle

#endif // CONVERTTOSPIRV_LIB_BUNDLE_PRINTLOG_H
