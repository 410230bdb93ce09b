//===- Expect.h - Checks for the tests that are programs --------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_TEST_UNIT_RUNTIME_EXPECT_H
#define CONVERTTOSPIRV_TEST_UNIT_RUNTIME_EXPECT_H

#include <cstdlib>
#include <iostream>
#include <string>

inline void expect(bool holds, const std::string &what, int line) {
  if (holds)
    return;
  std::cerr << "line " << line << ": " << what << "\n";
  std::_Exit(1);
}

inline void expectText(const std::string &text, const char *part, int line) {
  expect(text.find(part) != std::string::npos,
         "expected '" + std::string(part) + "' in '" + text + "'", line);
}

#define EXPECT(...) expect(bool(__VA_ARGS__), #__VA_ARGS__, __LINE__)

#endif // CONVERTTOSPIRV_TEST_UNIT_RUNTIME_EXPECT_H
