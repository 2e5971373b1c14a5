#include "capture/trace.hpp"

#include <fmt/format.h>

#include <map>
#include <span>

#include "draft/draft.hpp"

namespace clwhy::capture {
namespace {

// Queues get numbers above those of any thread.
constexpr std::uint64_t kFirstQueueLane = 1 << 23;

constexpr std::array kCategories{"kernel",   "transfer", "capture", "build", "allocation",
                                 "transfer", "setup",    "launch",  "wait"};

}  // namespace

// As text and not as a tree, which would take a hundred times the memory.
std::string as_trace(const Board& board) {
  std::map<std::uint64_t, std::string> kernel_names = board.kernel_names();
  const std::size_t kept = std::min<std::size_t>(board.trace_events, board.trace.size());
  std::map<std::pair<std::int32_t, std::uint64_t>, std::uint64_t> lanes;
  std::string events;
  for (const TraceEvent& event : std::span(board.trace).first(kept)) {
    if (event.process == 0) continue;  // its process died while writing it
    const auto [lane, is_new] = lanes.try_emplace(
        {event.process, event.lane}, event.is_on_device ? kFirstQueueLane + lanes.size() : event.lane);
    const std::string place = fmt::format(R"("pid":{},"tid":{})", event.process, lane->second);
    if (is_new)
      events += fmt::format(R"({}{{"name":"thread_name","ph":"M",{},"args":{{"name":"{}"}}}})",
                            events.empty() ? "" : ",\n", place,
                            event.is_on_device ? "device queue" : "host thread");
    const auto kernel = kernel_names.find(event.kernel);
    events +=
        ",\n" + fmt::format(R"({{"name":{},"cat":"{}","ph":"X","ts":{:.3f},"dur":{:.3f},{}{}}})",
                            string_text(kernel != kernel_names.end() ? kernel->second : event.name.get()),
                            kCategories.at(static_cast<std::size_t>(event.activity)),
                            1e-3 * static_cast<double>(event.begin),
                            1e-3 * static_cast<double>(event.end - event.begin), place,
                            event.bytes > 0 ? fmt::format(R"(,"args":{{"bytes":{}}})", event.bytes) : "");
  }
  return fmt::format(
      "{{\"displayTimeUnit\":\"ms\",\"otherData\":{{\"event_limit\":{},\"events_left_out\":{}}},"
      "\"traceEvents\":[\n{}\n]}}\n",
      board.trace.size(), board.trace_events - kept, events);
}

}  // namespace clwhy::capture
