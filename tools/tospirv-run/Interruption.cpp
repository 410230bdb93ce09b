//===- Interruption.cpp - Time to clean up after Ctrl-C -------------------===//

#include "Interruption.h"

using namespace mlir::tospirv::runtime;

constexpr std::array kSignals = {SIGINT, SIGTERM};

static volatile sig_atomic_t received = 0;

DeferredInterruption::DeferredInterruption() {
  struct sigaction action = {};
  action.sa_handler = [](int number) { received = number; };
  action.sa_flags = int(SA_RESETHAND);
  for (size_t i = 0; i < kSignals.size(); ++i) {
    sigaction(kSignals[i], nullptr, &previous[i]);
    if (previous[i].sa_handler != SIG_IGN)
      sigaction(kSignals[i], &action, nullptr);
  }
}

DeferredInterruption::~DeferredInterruption() {
  for (size_t i = 0; i < kSignals.size(); ++i)
    sigaction(kSignals[i], &previous[i], nullptr);
  if (received)
    raise(received);
}
