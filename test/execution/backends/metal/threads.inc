// Runs the threads of a threadgroup one at a time, each until it waits.

#include <ucontext.h>

namespace threads {

constexpr unsigned kSimdWidth = 32, kMaxThreads = 1024, kStackBytes = 1 << 18;

enum State { Ready, AtExchange, AtBarrier, Done };

struct Thread {
  ucontext_t context;
  State state;
  char sent[32], stack[kStackBytes];
};

static Thread all[kMaxThreads];
static ucontext_t scheduler;
static unsigned current, activeLanes;
static char exchanged[kSimdWidth][sizeof(Thread::sent)];

inline unsigned lane() { return current % kSimdWidth; }

inline void wait(State state) {
  all[current].state = state;
  swapcontext(&all[current].context, &scheduler);
}

// Offers `value` to the SIMD-group. Returns the mask of the lanes that take part.
template <typename T> unsigned exchange(T value) {
  __builtin_memcpy(all[current].sent, &value, sizeof value);
  wait(AtExchange);
  return activeLanes;
}

template <typename T> T received(unsigned source) {
  T value;
  __builtin_memcpy(&value, exchanged[source % kSimdWidth], sizeof value);
  return value;
}

// Runs a SIMD-group until each of its threads is at a barrier or done.
inline void runSimdGroup(unsigned first, unsigned end) {
  do {
    for (current = first; current < end; ++current)
      if (all[current].state == Ready)
        swapcontext(&scheduler, &all[current].context);
    activeLanes = 0;
    for (current = first; current < end; ++current) {
      if (all[current].state != AtExchange)
        continue;
      __builtin_memcpy(exchanged[lane()], all[current].sent, sizeof(Thread::sent));
      activeLanes |= 1U << lane();
      all[current].state = Ready;
    }
  } while (activeLanes);
}

template <void body()> void runGroup(unsigned count, bool waits) {
  for (current = 0; current < count; ++current) {
    if (!waits) {
      body();
      continue;
    }
    Thread &next = all[current];
    getcontext(&next.context);
    next.context.uc_stack = {next.stack, 0, kStackBytes};
    makecontext(&next.context, [] { body(), wait(Done); }, 0);
    next.state = Ready;
  }
  while (waits) {
    for (unsigned first = 0; first < count; first += kSimdWidth)
      runSimdGroup(first, first + kSimdWidth < count ? first + kSimdWidth : count);
    waits = false;
    for (unsigned i = 0; i < count; ++i)
      if (all[i].state == AtBarrier)
        all[i].state = Ready, waits = true;
  }
}

} // namespace threads
