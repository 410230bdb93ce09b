//===- Win32.cpp - Text and errors on Windows -----------------------------===//

#include "Support/Windows/Win32.h"
#include "Support/Text.h"

#include <array>
#include <system_error>

using namespace mlir::tospirv;

/// The most bytes of UTF-8 that one unit of UTF-16 becomes.
constexpr size_t kMaxBytesPerUnit = 3;

std::wstring os::widen(std::string_view text) {
  std::wstring wide(text.size(), L'\0');
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), int(text.size()),
                                  wide.data(), int(wide.size())));
  return wide;
}

std::string os::narrow(std::wstring_view text) {
  std::string bytes(kMaxBytesPerUnit * text.size(), '\0');
  bytes.resize(WideCharToMultiByte(CP_UTF8, 0, text.data(), int(text.size()),
                                   bytes.data(), int(bytes.size()), nullptr,
                                   nullptr));
  return bytes;
}

// `std::system_category` would give the text in the process's code page.
std::string os::describe(DWORD error) {
  // The commonest errors get the words that they have on other systems.
  switch (error) {
  case ERROR_FILE_NOT_FOUND:
  case ERROR_PATH_NOT_FOUND:
    return "No such file or directory";
  case ERROR_DISK_FULL:
    return "No space left on device";
  case ERROR_SHARING_VIOLATION:
  case ERROR_USER_MAPPED_FILE:
    return "another program has it open";
  }
  std::array<wchar_t, 1024> buffer = {};
  DWORD size = FormatMessageW(
      FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr,
      error, 0, buffer.data(), DWORD(buffer.size()), nullptr);
  std::string text = narrow({buffer.data(), size});
  text.resize(text.find_last_not_of(". \r\n") + 1);
  return text.empty() ? concat("error ", error) : text;
}
