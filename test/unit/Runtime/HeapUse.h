//===- HeapUse.h - How much memory the process has allocated ----*- C++ -*-===//

#ifndef CONVERTTOSPIRV_TEST_UNIT_RUNTIME_HEAPUSE_H
#define CONVERTTOSPIRV_TEST_UNIT_RUNTIME_HEAPUSE_H

#include <cstdint>

#ifdef __APPLE__
#include <malloc/malloc.h>
#else
#include <malloc.h>
#endif

/// Returns the bytes that `malloc` has given out and not got back.
inline int64_t getHeapUse() {
#if defined(_WIN32)
  int64_t bytes = 0;
  for (_HEAPINFO block = {}; _heapwalk(&block) == _HEAPOK;)
    if (block._useflag == _USEDENTRY)
      bytes += int64_t(block._size);
  return bytes;
#elif defined(__APPLE__)
  return int64_t(mstats().bytes_used);
#else
  struct mallinfo2 heap = mallinfo2();
  return int64_t(heap.uordblks + heap.hblkhd);
#endif
}

#endif // CONVERTTOSPIRV_TEST_UNIT_RUNTIME_HEAPUSE_H
