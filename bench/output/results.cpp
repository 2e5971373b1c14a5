#include "output/results.hpp"

#include <algorithm>

#include "output/console.hpp"
#include "support/files.hpp"

namespace clwhy {

std::string incomplete_text(const TimedRun& run) {
  const auto has_ended = [&](const Entry& entry) {
    return run.outcome(entry).stop || !run.outcome(entry).repetitions.empty();
  };
  return fmt::format("The run is incomplete: it reached {} of {} cases.",
                     std::ranges::count_if(run.entries(), has_ended), run.entries().size());
}

Results::Results(std::unique_ptr<Document> document, std::filesystem::path path, bool streams,
                 const TimedRun& run)
    : document_(std::move(document)), path_(std::move(path)), streams_(streams && path_.empty()), run_(run) {}

std::string Results::whole(bool is_complete) const {
  return document_->head(*context_, is_complete) + rows_ + document_->tail(is_complete);
}

bool Results::ReportContext(const Context& context) {
  context_.emplace(context);
  const std::string head = document_->head(context, false);  // now, for the time and the load at the start
  if (streams_) say(head);
  // A file keeps its old contents until there is a result to replace them with.
  if (!path_.empty() && !exists(path_)) replace_file(path_, whole(false));
  return true;
}

void Results::ReportRuns(const std::vector<Run>& runs) {
  const std::string text = document_->add(reported(runs, run_));
  rows_ += text;
  if (streams_) say(text);
  if (!path_.empty() && !is_stream(path_)) replace_file(path_, whole(false));
}

void Results::close(bool is_complete) {
  if (!context_) return;
  if (path_.empty()) return say(streams_ ? document_->tail(is_complete) : whole(is_complete));
  if (!rows_.empty() || is_stream(path_)) replace_file(path_, whole(is_complete));
}

}  // namespace clwhy
