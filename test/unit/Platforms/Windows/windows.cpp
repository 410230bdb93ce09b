//===- windows.cpp - What only a program for Windows can test -------------===//
//
// It must start in a folder with only the bundle `模型` in it, and with a copy
// of the runtime's DLL that is named stranger.dll.
//
//===----------------------------------------------------------------------===//

#include "../../Runtime/Expect.h"
#include "../../Runtime/HeapUse.h"
#include "ConvertToSPIRV/Runtime.h"
#include "Support/Contents.h"
#include "Support/Files.h"
#include "Support/Outputs.h"
#include "Support/Windows/Win32.h"

#include <array>
#include <thread>

namespace fs = std::filesystem;
using namespace mlir::tospirv;

static std::string read(const char *path) { return readFile(path, 100); }

/// Gives two files the contents `text`, and returns the error if there is one.
static std::string replace(const char *first, const char *second,
                           const char *text) {
  Result<> result =
      replaceFiles(std::array<std::string, 2>{first, second},
                   std::array{FileContents{text}, FileContents{text}});
  return result ? "" : result.error();
}

/// Opens a file as most programs do, which keeps it from being replaced.
static os::Handle hold(const wchar_t *path) {
  return {CreateFileW(path, GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE,
                      nullptr, OPEN_EXISTING, 0, nullptr),
          CloseHandle};
}

static void testReplacing() {
  EXPECT(replace("a", "b", "1").empty());
  {
    Contents reader = Contents::open("b");
    EXPECT(replace("a", "b", "2").empty() && read("b") == "2");
    EXPECT(*reader.equals(Contents(asBytes("1"))));
  }

  os::Handle holder = hold(L"b");
  expectText(replace("a", "b", "3"), "b': another program has it open",
             __LINE__);
  EXPECT(read("a") == "2" && read("b") == "2");
  EXPECT(!checkReplaceable(std::array<std::string, 1>{"b"}, "-"));

  std::thread scanner([&] {
    Sleep(100);
    holder = nullptr;
  });
  EXPECT(replace("a", "b", "4").empty() && read("b") == "4");
  scanner.join();

  SetFileAttributesW(L"b", FILE_ATTRIBUTE_READONLY);
  expectText(replace("a", "b", "5"), "b': it is read-only", __LINE__);
  expectText(replace("c", "C", "5"), "two outputs are both 'C'", __LINE__);
  EXPECT(read("a") == "4" && !fs::exists("c"));
  for (const fs::directory_entry &entry : fs::directory_iterator("."))
    EXPECT(!toUTF8(entry.path().filename()).starts_with(".tospirv"));
}

static void testRedirection() {
  writeFile("log", {});
  os::Handle log = hold(L"log");
  HANDLE earlier = GetStdHandle(STD_OUTPUT_HANDLE);
  SetStdHandle(STD_OUTPUT_HANDLE, log.get());
  EXPECT(os::isStandardStream("./LOG", os::Stream::Output));
  EXPECT(!os::isStandardStream("a", os::Stream::Output));
  SetStdHandle(STD_OUTPUT_HANDLE, earlier);
}

static void testLargeFile() {
  constexpr uint64_t kOffset = (uint64_t(1) << 32) + 5;
  {
    os::Handle file(CreateFileW(L"large", GENERIC_WRITE, 0, nullptr, CREATE_NEW,
                                0, nullptr),
                    CloseHandle);
    DWORD count = 0;
    EXPECT(SetFilePointerEx(file.get(), {.QuadPart = kOffset}, nullptr,
                            FILE_BEGIN));
    EXPECT(WriteFile(file.get(), "end", 3, &count, nullptr));
  }
  Contents large = Contents::open("large");
  fs::remove("large");
  EXPECT(large.size() == kOffset + 3);
  EXPECT(*large.slice(kOffset, 3).equals(Contents(asBytes("end"))));
}

static void testLibrarySearch() {
  const char *function = "tospirv_error_message";
  SetEnvironmentVariableW(L"PATH", fs::current_path().c_str());
  EXPECT(!os::loadFunction("stranger.dll", function));
  // The usual search does find it.
  EXPECT(LoadLibraryW(L"stranger.dll"));
}

static void testPathsInTheCAPI() {
  EXPECT(GetACP() != CP_UTF8);
  tospirv_device *device = nullptr;
  int64_t heapUse = getHeapUse();
  EXPECT(!tospirv_device_create(0, &device));
  // The tests for leaks count on seeing what the DLL allocates.
  EXPECT(getHeapUse() >
         heapUse + std::ssize(std::string_view(tospirv_device_target(device))));
  auto load = [&](const char *path) {
    tospirv_program *program = nullptr;
    tospirv_error *error = tospirv_program_load(device, path, &program);
    std::string message = tospirv_error_message(error);
    tospirv_error_destroy(error);
    tospirv_program_destroy(program);
    return message;
  };
  expectText(load("模型"), "no error", __LINE__);
  expectText(load("无"), "cannot read '无", __LINE__);
  expectText(load("caf\xe9"), "the path 'caf\uFFFD' is not UTF-8", __LINE__);
  tospirv_device_destroy(device);
}

int main() {
  testPathsInTheCAPI();
  testReplacing();
  testRedirection();
  testLargeFile();
  testLibrarySearch();
}
