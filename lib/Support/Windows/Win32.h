//===- Win32.h - What the files for Windows share ---------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_SUPPORT_WINDOWS_WIN32_H
#define CONVERTTOSPIRV_LIB_SUPPORT_WINDOWS_WIN32_H

#include <memory>
#include <string>

#ifndef NOMINMAX
#define NOMINMAX
#endif
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

namespace mlir::tospirv::os {

using Handle = std::unique_ptr<void, decltype(&CloseHandle)>;

/// Returns the UTF-16 of `text`, with U+FFFD for any bytes that are not UTF-8.
std::wstring widen(std::string_view text);
/// Returns the UTF-8 of `text`, with U+FFFD for any half of a surrogate pair.
std::string narrow(std::wstring_view text);

/// Returns the reason for an error that `GetLastError` has reported.
std::string describe(DWORD error);

/// Returns the text that `get(buffer, capacity)` gives, or none if that fails.
/// As Windows' functions do, it must return the length of the text if that
/// fits, at least `capacity` if not, and 0 on failure.
template <typename Get>
std::wstring getText(Get get) {
  for (std::wstring text(MAX_PATH, L'\0');; text.resize(2 * text.size()))
    if (DWORD size = get(text.data(), DWORD(text.size())); size < text.size())
      return text.substr(0, size);
}

} // namespace mlir::tospirv::os

#endif // CONVERTTOSPIRV_LIB_SUPPORT_WINDOWS_WIN32_H
