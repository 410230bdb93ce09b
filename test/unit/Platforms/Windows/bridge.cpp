//===- bridge.cpp - Runs a program of the host from inside Wine -----------===//
//
// There is no compiler for Windows, and a program in Wine cannot wait for one
// of the host. So the tests copy this to tospirv-compile.exe. It runs the
// host's program that has its own path without `.exe`, and passes on the
// arguments as Windows' C library has split them.
//
//===----------------------------------------------------------------------===//

#include "Support/Windows/Win32.h"

#include <vector>

using namespace mlir::tospirv::os;

/// What Wine reports of a program that a signal has ended.
constexpr LONG kSignalled = 255;

template <typename Function>
static Function *findInWine(const char *library, const char *name) {
  return reinterpret_cast<Function *>(reinterpret_cast<void (*)()>(
      GetProcAddress(GetModuleHandleA(library), name)));
}

/// Translates a path with a drive, which may follow an option's `=`.
static std::string toHost(const std::wstring &argument) {
  size_t start = argument.starts_with(L"--") ? argument.find('=') + 1 : 0;
  if (argument.find(L":\\") != start + 1)
    return narrow(argument);
  auto *translate = findInWine<char *(const wchar_t *)>(
      "kernel32", "wine_get_unix_file_name");
  return narrow(argument.substr(0, start)) + translate(&argument[start]);
}

int wmain(int argc, wchar_t **argv) {
  std::vector<std::string> arguments;
  for (int i = 0; i < argc; ++i)
    arguments.push_back(toHost(argv[i]));
  arguments[0].resize(arguments[0].rfind(".exe"));
  std::vector<char *> pointers;
  for (std::string &argument : arguments)
    pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  LONG status = findInWine<LONG(char **, int wait)>(
      "ntdll", "__wine_unix_spawnvp")(pointers.data(), TRUE);
  return status == kSignalled ? int(STATUS_ACCESS_VIOLATION) : status;
}
