//===- PrintLog.cpp - Show what a kernel has printed ----------------------===//

#include "Runtime/PrintLog.h"
#include "Bundle/PrintLog.h"
#include "Support/Error.h"

#include <algorithm>
#include <bit>
#include <cstdio>

using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;

using Words = std::span<const uint32_t>;

/// Returns the text of `value` in `field`. The `length` modifier must suit its
/// type.
template <typename T>
static std::string format(const FormatField &field, const char *length,
                          T value) {
  std::string spelling = concat('%', field.style, length, field.letter);
  std::string text(std::max(snprintf(nullptr, 0, spelling.c_str(), value), 0),
                   '\0');
  snprintf(text.data(), text.size() + 1, spelling.c_str(), value);
  return text;
}

/// Removes the value of `field` from the start of `words`, and returns its
/// text.
static std::string takeValue(const FormatField &field, Words &words) {
  uint32_t low = words[0];
  if (field.bits != 64) {
    words = words.subspan(1);
    if (field.isFloat())
      return format(field, "", double(std::bit_cast<float>(low)));
    return format(field,
                  field.bits == 8    ? "hh"
                  : field.bits == 16 ? "h"
                                     : "",
                  low);
  }
  // In a bundle's formats, `l` means 64 bits. A `long` has 32 on Windows.
  unsigned long long bits = uint64_t(words[1]) << 32 | low;
  words = words.subspan(2);
  return field.isFloat() ? format(field, "", std::bit_cast<double>(bits))
                         : format(field, "ll", bits);
}

static std::string getText(Words record, std::span<const Format> formats) {
  uint32_t index = record[bundle::kRecordKeyWords];
  if (index >= formats.size())
    fail("a kernel has printed with the unknown format ", index);
  const Format &format = formats[index];
  Words values = record.subspan(bundle::kRecordKeyWords + 1);
  std::string text = format.texts[0];
  for (size_t i = 0; i < format.fields.size(); ++i)
    text += takeValue(format.fields[i], values) + format.texts[i + 1];
  return text;
}

static void show(Executor &executor, const StorageRef &log,
                 std::span<const std::string> spellings) {
  std::vector<Format> formats;
  for (const std::string &spelling : spellings)
    formats.push_back(unwrap(Format::parseEscaped(spelling)));
  size_t recordWords = bundle::getRecordWords(formats);

  uint32_t count = 0;
  executor.download(log, 0, std::as_writable_bytes(std::span(&count, 1)));
  size_t capacity = (log->size / sizeof(uint32_t) - 1) / recordWords;
  std::vector<uint32_t> words(std::min<size_t>(count, capacity) * recordWords);
  executor.download(log, sizeof(count),
                    std::as_writable_bytes(std::span(words)));

  // Invocations reach the log in any order, but each one's own records are in
  // the order in which it printed them.
  std::vector<Words> records;
  for (size_t first = 0; first < words.size(); first += recordWords)
    records.emplace_back(&words[first], recordWords);
  std::ranges::sort(records, {}, [](Words record) {
    std::array<uint32_t, bundle::kRecordKeyWords> key{};
    std::ranges::copy(record.first(key.size()), key.begin());
    return std::pair(key, record.data());
  });
  const Executor::PrintHandler &print = executor.getPrintHandler();
  for (Words record : records)
    print(getText(record, formats));
  if (count > capacity)
    print(concat("[", count - capacity, " more prints are lost: this launch ",
                 "has room for ", capacity, "]\n"));
}

static void checkSize(const Storage &log) {
  if (log.size < sizeof(uint32_t))
    fail("a log must have at least ", sizeof(uint32_t), " bytes");
}

void runtime::clearLog(Executor &executor, const StorageRef &log) {
  checkSize(*log);
  executor.flush();
  constexpr std::array<std::byte, sizeof(uint32_t)> kZero = {};
  executor.copy(executor.write(kZero), 0, log, 0, kZero.size());
}

void runtime::printLog(Executor &executor, const StorageRef &log,
                       std::span<const std::string> formats) {
  checkSize(*log);
  if (!executor.getPrintHandler())
    return;
  executor.materialize(log);
  try {
    executor.flush();
  } catch (const KernelFailure &) {
    show(executor, log, formats);
    throw;
  }
  show(executor, log, formats);
}
