//===- Outcomes.cpp - Which calls in flight have failed -------------------===//

#include "Runtime/Outcomes.h"
#include "Support/Error.h"

#include <cstring>

using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;

/// Returns the message of the first launch whose status word is set.
static std::optional<std::string> findFailure(const StatusCheck &check) {
  for (size_t i = 0; i < check.kernels.size(); ++i) {
    uint32_t code = 0;
    memcpy(&code, &check.words->getBytes()[i * check.stride], sizeof(code));
    const bundle::Kernel &kernel = *check.kernels[i];
    if (code > kernel.assertions.size())
      return concat("kernel '", kernel.name,
                    "' failed with the unknown status ", code);
    if (code != 0)
      return kernel.assertions[code - 1];
  }
  return std::nullopt;
}

std::shared_ptr<const Outcome> Outcomes::beginCall(std::string function) {
  queue.poll();
  update();
  auto outcome = std::make_shared<Outcome>(
      Outcome{std::move(function), std::nullopt, unreported});
  calls.push_back({outcome});
  return outcome;
}

void Outcomes::endCall() { calls.back().outcome->end = queue.getLastTicket(); }

void Outcomes::watch(StatusCheck check) {
  calls.back().checks.push_back(std::move(check));
}

void Outcomes::update() {
  for (; !calls.empty(); calls.pop_front()) {
    auto &[outcome, checks] = calls.front();
    for (; !checks.empty() && !outcome->failure; checks.pop_front()) {
      if (!queue.hasFinished(checks.front().ticket))
        return;
      std::optional<std::string> message = findFailure(checks.front());
      if (!message)
        continue;
      if (outcome->end)
        message = concat("an asynchronous call of '", outcome->function,
                         "' has failed: ", *message);
      unreported = std::make_shared<Outcome::Failure>(
          Outcome::Failure{std::move(*message)});
      for (Call &call : calls)
        call.outcome->failure = unreported;
    }
    if (!outcome->end)
      return;
  }
}

void Outcomes::report(Outcome::Failure &failure) {
  failure.isReported = true;
  if (&failure == unreported.get())
    unreported = nullptr;
  throw KernelFailure(failure.message);
}

void Outcomes::waitAndReport(vulkan::Ticket ticket) {
  queue.wait(ticket);
  update();
  if (std::shared_ptr<Outcome::Failure> failure = unreported)
    report(*failure);
}

void Outcomes::checkReadable(const Storage &storage) {
  for (const Outcome *call : {storage.origin.get(), storage.updater.get()}) {
    if (!call)
      continue;
    queue.wait(call->end.value_or(0));
    update();
    // As after a blocking call, a mutable argument is merely partly updated.
    if (call->failure &&
        (call == storage.origin.get() || !call->failure->isReported))
      report(*call->failure);
  }
}

void Outcomes::checkUsable(const Storage &storage) {
  if (storage.origin && storage.origin->failure &&
      storage.origin->failure->isReported)
    fail(storage.origin->failure->message);
}
