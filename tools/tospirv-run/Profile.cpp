//===- Profile.cpp - Tables and traces of timed launches ------------------===//
//
// Names and locations come from the user's program, by way of a bundle that may
// be anybody's. The JSON library escapes them for the trace, and the table has
// none of their control characters, which a terminal would obey.
//
//===----------------------------------------------------------------------===//

#include "Profile.h"
#include "Support/Text.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <iomanip>
#include <map>

using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;

namespace {
/// The sums over some launches.
struct Totals {
  uint64_t launches = 0;
  double nanoseconds = 0, flops = 0, bytes = 0;

  void add(const Totals &other) {
    launches += other.launches;
    nanoseconds += other.nanoseconds;
    flops += other.flops;
    bytes += other.bytes;
  }
};

/// The consecutive launches that do one `Work`.
using Run = std::span<const TimedLaunch>;
} // namespace

static std::vector<Run> splitIntoRuns(Run rest) {
  std::vector<Run> runs;
  while (!rest.empty()) {
    auto end = std::ranges::find_if(rest, [&](const TimedLaunch &launch) {
      return launch.work != rest.front().work;
    });
    runs.emplace_back(rest.begin(), end);
    rest = {end, rest.end()};
  }
  return runs;
}

static Totals getTotals(Run run) {
  const Work &work = *run.front().work;
  Totals totals{run.size(), 0, double(work.flops), double(work.bytes)};
  for (const TimedLaunch &launch : run)
    totals.nanoseconds += double(launch.end - launch.start);
  return totals;
}

/// Returns `amount` in billions per second, if that is known.
static std::optional<double> getRate(double amount, const Totals &totals) {
  if (amount == 0 || totals.nanoseconds == 0)
    return std::nullopt;
  return amount / totals.nanoseconds;
}

//===----------------------------------------------------------------------===//
// The table
//===----------------------------------------------------------------------===//

static std::string makePrintable(std::string text) {
  for (size_t i = 0; i < text.size(); ++i) {
    auto byte = static_cast<unsigned char>(text[i]);
    // UTF-8 writes the controls U+0080 to U+009F as 0xC2 and that byte.
    if (i != 0 && text[i - 1] == '\xC2' && byte < 0xA0)
      text[i - 1] = text[i] = '?';
    else if (byte < ' ' || byte == 0x7F)
      text[i] = '?';
  }
  return text;
}

static std::string printRate(std::optional<double> rate) {
  if (!rate)
    return "-";
  return concat(std::fixed, std::setprecision(*rate < 10 ? 3 : 1), *rate);
}

static std::string printRow(const Totals &row, const Totals &all,
                            const std::string &label) {
  double share =
      all.nanoseconds == 0 ? 0 : 100 * row.nanoseconds / all.nanoseconds;
  return concat(
      std::fixed, std::setprecision(3), std::setw(10), row.nanoseconds / 1e6,
      std::setprecision(1), std::setw(7), share, std::setw(10), row.launches,
      ' ', std::setw(9), printRate(getRate(row.flops, row)), ' ', std::setw(8),
      printRate(getRate(row.bytes, row)), "  ", makePrintable(label), "\n");
}

std::string runtime::printProfile(std::span<const TimedLaunch> timeline) {
  std::map<std::string, Totals> byLabel;
  Totals all;
  for (Run run : splitIntoRuns(timeline)) {
    const Work &work = *run.front().work;
    std::string label = run.front().kernel->name;
    for (const std::string *part : {&work.location, &work.ops, &work.shapes})
      if (!part->empty())
        label += "  " + *part;
    Totals totals = getTotals(run);
    byLabel[label].add(totals);
    all.add(totals);
  }
  std::multimap<double, std::string, std::greater<>> rows;
  for (const auto &[label, totals] : byLabel)
    rows.emplace(totals.nanoseconds, printRow(totals, all, label));
  return "        ms      %  launches   GFLOP/s     GB/s  kernel, location, "
         "ops, shapes\n" +
         join(rows, "", [](const auto &row) { return row.second; }) +
         printRow(all, all, "(total)");
}

//===----------------------------------------------------------------------===//
// The trace
//===----------------------------------------------------------------------===//

using JSON = nlohmann::ordered_json;

/// The format puts each event on a thread of a process. Here those stand for
/// the function and the device, and there is one of each.
constexpr int kTrackId = 1;

static JSON makeEvent(const char *phase, const std::string &name, JSON args) {
  return {{"ph", phase},
          {"name", name},
          {"pid", kTrackId},
          {"tid", kTrackId},
          {"args", std::move(args)}};
}

/// Returns a *complete event*, which has a start and a duration in
/// microseconds. The counts and rates are those of all of `run`.
static JSON makeSlice(const TimedLaunch &launch, const Totals &run) {
  const Work &work = *launch.work;
  JSON args = {{"kernel", launch.kernel->name},
               {"location", work.location},
               {"shapes", work.shapes},
               {"workgroups", launch.workgroups},
               {"strategy", launch.kernel->strategy}};
  if (std::optional<double> rate = getRate(run.flops, run))
    args.update({{"flops", work.flops}, {"gflops_per_second", *rate}});
  if (std::optional<double> rate = getRate(run.bytes, run))
    args.update({{"bytes", work.bytes}, {"gb_per_second", *rate}});
  JSON event = makeEvent("X", work.ops.empty() ? launch.kernel->name : work.ops,
                         std::move(args));
  event.update({{"cat", "kernel"},
                {"ts", double(launch.start) / 1e3},
                {"dur", double(launch.end - launch.start) / 1e3}});
  return event;
}

std::string runtime::printTrace(std::span<const TimedLaunch> timeline,
                                const std::string &device,
                                const std::string &function) {
  auto dump = [](const JSON &event) {
    return event.dump(-1, ' ', false, JSON::error_handler_t::replace);
  };
  std::string text = "{\"displayTimeUnit\": \"ns\", \"traceEvents\": [\n" +
                     dump(makeEvent("M", "process_name", {{"name", device}})) +
                     ",\n" +
                     dump(makeEvent("M", "thread_name", {{"name", function}}));
  for (Run run : splitIntoRuns(timeline)) {
    Totals totals = getTotals(run);
    for (const TimedLaunch &launch : run)
      text += ",\n" + dump(makeSlice(launch, totals));
  }
  return text + "\n]}\n";
}
