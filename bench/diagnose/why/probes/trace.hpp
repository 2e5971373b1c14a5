// Runs a kernel with probes on its accesses, branches and loops. That shows which are imperfect, and in what
// way, with no simulator. Only timing then tells what they cost.
#pragma once

#include <span>

#include "diagnose/why/probes/rewrite.hpp"

namespace clwhy::why {

constexpr std::size_t kCacheLine = 64;

struct TraceOptions {
  bool counts_work = true;  // its operations and its pixels
  bool is_sparse = false;   // only the sampled groups run, so the touched bytes are an estimate
};

class Tracer {
 public:
  Tracer(const Subject& subject, std::size_t launch, TraceOptions options);

  [[nodiscard]] Change change() const;
  [[nodiscard]] std::size_t log_words() const { return words_; }
  [[nodiscard]] Trace read(std::span<const std::uint32_t> log) const;

 private:
  class Records;

  [[nodiscard]] bool is_traced(const Access& access) const;
  [[nodiscard]] std::size_t first_tally() const;
  void add_tallies(Change& change) const;
  [[nodiscard]] StoreTrace stores_to(const Location& memory, std::span<const std::uint32_t> log) const;
  [[nodiscard]] std::string note(std::size_t probe, const Node& node, const std::string& value) const;

  const Subject& subject_;
  std::size_t launch_;
  TraceOptions options_;
  const Kernel& kernel_;
  std::vector<std::size_t> group_;
  std::vector<const Node*> decisions_;  // the probes after those of the accesses; then come the loops' exits
  std::vector<const Node*> image_calls_;  // the last probes, after one for all arithmetic
  std::size_t probes_ = 0;
  std::size_t all_groups_ = 0;
  std::size_t groups_ = 0;  // that are sampled
  std::size_t group_step_ = 0;
  std::map<Location, Span> maps_;  // in bytes of the log, one for each sector
  std::size_t words_ = 0;
};

}  // namespace clwhy::why
