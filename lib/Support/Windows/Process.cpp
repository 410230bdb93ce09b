//===- Process.cpp - Processes on Windows ---------------------------------===//

#include "Support/Process.h"
#include "Support/Error.h"
#include "Support/System.h"
#include "Support/Windows/Win32.h"

#include <atomic>
#include <cstdio>
#include <fcntl.h>
#include <io.h>
#include <iostream>
#include <shellapi.h>

namespace fs = std::filesystem;
using namespace mlir::tospirv;
using namespace mlir::tospirv::os;

namespace {
/// A console shows bytes in its own code page, which it shares with other
/// programs. So this gives it UTF-16. It does so by lines, because a character
/// may arrive in pieces.
class ConsoleBuffer : public std::streambuf {
public:
  explicit ConsoleBuffer(HANDLE console) : console(console) {}

private:
  int_type overflow(int_type byte) override {
    if (byte == traits_type::eof())
      return 0;
    line += char(byte);
    return byte == '\n' && sync() != 0 ? traits_type::eof() : byte;
  }

  int sync() override {
    std::wstring text = widen(std::exchange(line, {}));
    for (DWORD count = 0; !text.empty(); text.erase(0, count))
      if (!WriteConsoleW(console, text.data(), DWORD(text.size()), &count,
                         nullptr))
        return -1;
    return 0;
  }

  HANDLE console;
  std::string line;
};
} // namespace

static void prepare(std::ostream &stream, FILE *file, DWORD which) {
  // The buffer is never destroyed, since the stream is flushed after `main`.
  if (DWORD mode = 0; GetConsoleMode(GetStdHandle(which), &mode))
    stream.rdbuf(new ConsoleBuffer(GetStdHandle(which)));
  else
    _setmode(_fileno(file), _O_BINARY);
}

// `argv` is in the process's code page, and has lost any other characters.
std::vector<std::string> os::startTool(int argc, char **argv) {
  prepare(std::cout, stdout, STD_OUTPUT_HANDLE);
  prepare(std::cerr, stderr, STD_ERROR_HANDLE);
  int count = 0;
  std::unique_ptr<wchar_t *, decltype(&LocalFree)> wide(
      CommandLineToArgvW(GetCommandLineW(), &count), LocalFree);
  if (!wide)
    throw std::bad_alloc();
  std::vector<std::string> arguments;
  for (int i = 1; i < count; ++i) {
    arguments.push_back(narrow(wide.get()[i]));
    if (widen(arguments.back()) != wide.get()[i])
      fail("the argument '", arguments.back(), "' is not Unicode");
  }
  return arguments;
}

//===----------------------------------------------------------------------===//
// Child processes
//===----------------------------------------------------------------------===//

/// A program gets one command line, and splits it itself. By the rules of the C
/// library, `\"` is a quotation mark, and backslashes count half only before a
/// quotation mark. Returns the spelling of `argument` under those rules.
static std::wstring quote(std::wstring_view argument) {
  std::wstring quoted = L"\"";
  size_t backslashes = 0;
  for (wchar_t character : argument) {
    if (character == '"')
      quoted.append(backslashes + 1, '\\');
    quoted += character;
    backslashes = character == '\\' ? backslashes + 1 : 0;
  }
  return quoted.append(backslashes, '\\') + L'"';
}

/// Left to itself, `CreateProcess` would also look in the working directory.
static std::wstring findProgram(const std::string &name) {
  fs::path own = getText([](wchar_t *buffer, DWORD capacity) {
    return GetModuleFileNameW(nullptr, buffer, capacity);
  });
  // A list of folders cannot hold one with a semicolon in its name.
  fs::path file = toPath(name + ".exe");
  if (std::error_code ignored; fs::exists(own.replace_filename(file), ignored))
    return own.native();
  fs::path folders = getVariable("PATH");
  if (folders.empty())
    return {};
  return getText([&](wchar_t *buffer, DWORD capacity) {
    return SearchPathW(folders.c_str(), file.c_str(), nullptr, capacity, buffer,
                       nullptr);
  });
}

os::ChildProcess::ChildProcess(std::string program,
                               std::vector<std::string> arguments)
    : name(std::move(program)) {
  std::wstring file = findProgram(name);
  if (file.empty())
    fail(describe(ERROR_FILE_NOT_FOUND));
  std::wstring line = quote(file);
  for (const std::string &argument : arguments)
    line += L' ' + quote(widen(argument));

  STARTUPINFOW streams = {};
  streams.cb = sizeof(streams);
  streams.dwFlags = STARTF_USESTDHANDLES;
  streams.hStdInput = GetStdHandle(STD_INPUT_HANDLE);
  streams.hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE);
  streams.hStdError = GetStdHandle(STD_ERROR_HANDLE);
  PROCESS_INFORMATION child = {};
  if (!CreateProcessW(file.c_str(), line.data(), nullptr, nullptr,
                      /*bInheritHandles=*/TRUE, 0, nullptr, nullptr, &streams,
                      &child))
    fail(describe(GetLastError()));
  CloseHandle(child.hThread);
  handle = intptr_t(child.hProcess);
}

os::ChildProcess::~ChildProcess() { CloseHandle(HANDLE(handle)); }

void os::ChildProcess::wait() {
  DWORD status = 0;
  if (WaitForSingleObject(HANDLE(handle), INFINITE) == WAIT_FAILED ||
      !GetExitCodeProcess(HANDLE(handle), &status))
    fail("cannot wait for ", name, ": ", describe(GetLastError()));
  // The status of a process that has crashed is the code of its exception.
  if (status >= ERROR_SEVERITY_ERROR)
    fail(name, " was ended by exception 0x", std::hex, status);
  if (status != 0)
    fail(name, " failed");
}

void os::ChildProcess::kill() {
  TerminateProcess(HANDLE(handle), STATUS_CONTROL_C_EXIT);
  WaitForSingleObject(HANDLE(handle), INFINITE);
}

//===----------------------------------------------------------------------===//
// Interruptions
//===----------------------------------------------------------------------===//

static std::atomic<bool> received = false;
static void (*interruptionHandler)();

/// Windows calls this on a new thread, and ends the process if it returns
/// false.
static BOOL WINAPI handleEvent(DWORD event) {
  if (!received.exchange(true))
    interruptionHandler();
  return FALSE;
}

void os::onInterruption(void (*handler)()) {
  interruptionHandler = handler;
  SetConsoleCtrlHandler(handleEvent, /*Add=*/TRUE);
}

bool os::isInterrupted() { return received; }

// `ExitProcess` would have a driver tidy up after its threads have been ended,
// which can wait forever for a lock that one of them held.
void os::exitAsInterrupted() {
  TerminateProcess(GetCurrentProcess(), STATUS_CONTROL_C_EXIT);
  std::abort();
}
