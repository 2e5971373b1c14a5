#include "diagnose/why/probes/trace.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "diagnose/why/probes/scaffold.hpp"

namespace clwhy::why {
namespace {

// For each sampled work-item and probe, the log has its first values, each plus one, and then its count.
constexpr std::size_t kKept = 16;
constexpr std::size_t kRecord = kKept + 1;
constexpr std::size_t kMostRecordWords = std::size_t{1} << 22;
constexpr std::size_t kSampledItems = 16384;
constexpr double kUsualShare = 0.6;

class Strides {
 public:
  void add(std::uint32_t from, std::uint32_t to) {
    const std::int64_t stride = std::int64_t{to} - from;
    ++all_;
    far_ += std::abs(stride) >= static_cast<std::int64_t>(kCacheLine) ? 1 : 0;
    if (stride != 0) ++counts_[stride];
    moving_ += stride != 0 ? 1 : 0;
  }

  [[nodiscard]] std::optional<std::int64_t> usual() const {
    for (const auto& [stride, count] : counts_) {
      if (count >= kUsualShare * moving_) return stride;
    }
    return std::nullopt;
  }

  [[nodiscard]] bool moves() const { return moving_ > 0; }
  [[nodiscard]] double far_share() const { return all_ > 0 ? far_ / all_ : 0; }

 private:
  std::map<std::int64_t, double> counts_;
  double all_ = 0;
  double moving_ = 0;
  double far_ = 0;
};

const Node& condition_of(const Node& decision) {
  return decision[decision.kind == Kind::loop ? kLoopCondition : 0];
}

}  // namespace

class Tracer::Records {
 public:
  Records(const Tracer& tracer, std::span<const std::uint32_t> log, std::size_t probe)
      : log_(log.subspan(tracer.probes_ + probe * kRecord)),
        pitch_(tracer.probes_ * kRecord),
        lanes_(tracer.subject_.device.gauge.lanes),
        group_(product(tracer.group_)),
        items_(tracer.groups_ * group_) {}

  [[nodiscard]] AccessTrace access() const {
    AccessTrace trace{requests()};
    Strides lanes;
    Strides trips;
    for (const Request& request : trace.requests) {
      for (std::size_t lane = 1; lane < request.size(); ++lane) lanes.add(request[lane - 1], request[lane]);
    }
    for (std::size_t item = 0; item < items_; ++item) {
      trace.per_item += at(item, kKept) / static_cast<double>(items_);
      for (std::size_t turn = 1; turn < kKept; ++turn) {
        if (at(item, turn - 1) > 0 && at(item, turn) > 0) trips.add(at(item, turn - 1), at(item, turn));
      }
    }
    trace.lane_stride = lanes.usual();
    trace.trip_stride = trips.usual();
    trace.far_share = (trips.moves() ? trips : lanes).far_share();
    return trace;
  }

  [[nodiscard]] BranchTrace branch(const Node& branch) const {
    constexpr std::size_t kSampledValues = 32;
    BranchTrace trace;
    const bool has_else = branch.kind == Kind::switch_statement || branch.children.size() > 2;
    const std::vector<Request> all = requests();
    struct Lanes {
      double active = 0;
      double waiting = 0;
    };
    std::map<std::uint32_t, Lanes> sides;
    double lanes = 0;
    for (const Request& request : all) {
      const std::set<std::uint32_t> distinct(request.begin(), request.end());
      for (const std::uint32_t value : distinct) {
        sides[value].active += std::ranges::count(request, value);
        sides[value].waiting += request.size();
      }
      for (std::size_t lane = 1; lane < request.size(); ++lane)
        trace.flips += request[lane] != request[lane - 1] ? 1 : 0;
      trace.mixed += distinct.size() > 1 ? 1.0 / all.size() : 0;
      lanes += request.size();
    }
    if (lanes == 0) return trace;
    trace.flips /= lanes;
    trace.taken = sides.contains(1) ? sides.at(1).active / lanes : 0;
    for (const auto& [value, side] : sides) {
      if (value != 0 || has_else) trace.busy_lanes = std::min(trace.busy_lanes, side.active / side.waiting);
      trace.values.insert(trace.values.end(), std::lround(kSampledValues * side.active / lanes), value);
    }
    return trace;
  }

  // `exits` has the tests so far, each time that the loop was left.
  [[nodiscard]] LoopTrace loop(const Records& exits) const {
    double tests = 0;
    double entries = 0;
    for (std::size_t item = 0; item < items_; ++item) {
      tests += at(item, kKept);
      entries += std::max(exits.at(item, kKept), std::min(at(item, kKept), 1U));
    }
    return {entries > 0 ? tests / entries : 0, busy_share(exits, lanes_), busy_share(exits, group_)};
  }

 private:
  [[nodiscard]] std::uint32_t at(std::size_t item, std::size_t turn) const {
    return log_[item * pitch_ + turn];
  }

  void each_warp(std::size_t width, const std::function<void(std::size_t, std::size_t)>& visit) const {
    for (std::size_t group = 0; group < items_; group += group_) {
      for (std::size_t first = 0; first < group_; first += width)
        visit(group + first, group + std::min(first + width, group_));
    }
  }

  // A loop that was left by a return has no last exit.
  [[nodiscard]] std::uint32_t tests_in(const Records& exits, std::size_t item, std::size_t entry) const {
    const auto until = [&](std::size_t exit) {
      return exit < exits.at(item, kKept) ? exits.at(item, exit) - 1 : at(item, kKept);
    };
    return until(entry) - (entry > 0 ? until(entry - 1) : 0);
  }

  // Entry by entry, since the totals of an inner loop even out.
  [[nodiscard]] double busy_share(const Records& exits, std::size_t width) const {
    double trips = 0;
    double waited = 0;
    const auto add_warp = [&](std::size_t first, std::size_t end) {
      for (std::size_t entry = 0; entry < kKept; ++entry) {
        double most = 0;
        double lanes = 0;
        for (std::size_t item = first; item < end; ++item) {
          const double tests = tests_in(exits, item, entry);
          if (tests == 0) continue;
          trips += tests - 1;
          most = std::max(most, tests - 1);
          ++lanes;
        }
        waited += most * lanes;
      }
    };
    each_warp(width, add_warp);
    return waited > 0 ? trips / waited : 1;
  }

  [[nodiscard]] std::vector<Request> requests() const {
    std::vector<Request> all;
    each_warp(lanes_, [&](std::size_t first, std::size_t end) {
      for (std::size_t turn = 0; turn < kKept; ++turn) {
        Request request;
        for (std::size_t item = first; item < end; ++item) {
          if (at(item, turn) > 0) request.push_back(at(item, turn) - 1);
        }
        if (!request.empty()) all.push_back(std::move(request));
      }
    });
    return all;
  }

  std::span<const std::uint32_t> log_;
  std::size_t pitch_;
  std::size_t lanes_;
  std::size_t group_;
  std::size_t items_;
};

Tracer::Tracer(const Subject& subject, std::size_t launch)
    : subject_(subject),
      launch_(launch),
      kernel_(*subject.kernels[launch]),
      group_(group_of(subject.launches[launch], subject.device)),
      decisions_(kernel_.find([](const Node& node) {
        return node.kind == Kind::loop || node.kind == Kind::if_statement ||
               node.kind == Kind::switch_statement;
      })),
      probes_(std::max<std::size_t>(
          kernel_.accesses().size() + decisions_.size() + kernel_.find(Kind::loop).size(), 1)) {
  const std::size_t items = product(group_);
  const std::size_t all_groups = product(subject.launches[launch].rounded_global()) / items;
  const std::size_t wanted = std::min(kSampledItems, kMostRecordWords / (probes_ * kRecord)) / items;
  // An odd step does not keep to one column of a grid whose side is a power of two.
  group_step_ = ceil_div(all_groups, std::max<std::size_t>(wanted, 1)) | 1U;
  groups_ = ceil_div(all_groups - std::min(group_step_, all_groups) / 2, group_step_);
  words_ = probes_ + groups_ * items * probes_ * kRecord;
  for (const Access& access : kernel_.accesses()) {
    if (!is_traced(access) || access.target().space() != AddressSpace::global ||
        maps_.contains(access.target()))
      continue;
    const std::size_t sectors =
        ceil_div(subject.bytes_of(access.target(), launch), subject.device.gauge.sector_bytes);
    maps_[access.target()] = {4 * words_, 4 * words_ + sectors};
    words_ += ceil_div(sectors, 4);
  }
  group_step_ = std::min(group_step_, all_groups);
}

bool Tracer::is_traced(const Access& access) const {
  return access.can_move() && subject_.bytes_of(access.target(), launch_) <= kLargestRedirected;
}

// In a loop, lanes are matched by its trips, so that one which sat a trip out stays in step.
std::string Tracer::note(std::size_t probe, const Node& node, const std::string& value) const {
  const Node* loop = node.enclosing(Kind::loop);
  const bool is_in_body = loop != nullptr && loop->body().span.holds(node.span.begin);
  const std::size_t clock =
      is_in_body ? kernel_.accesses().size() + (std::ranges::find(decisions_, loop) - decisions_.begin())
                 : probe;
  return fmt::format("clwhy_note(clwhy, {}, clwhy->count[{}], {})", probe, clock, value);
}

Change Tracer::change() const {
  Change change{.needs_state = true, .takes_log = true, .local = group_};
  change.fields = {"__global uint* log;", "uint records;", fmt::format("uint count[{}];", probes_)};
  change.functions = helper_function(
      "uint", "clwhy_note", "uint probe, uint turn, uint value",
      fmt::format(
          "if (clwhy->records) {{ __global uint* record = clwhy->log + clwhy->records + probe * {0};"
          " if (turn < {1}) record[turn] = value + 1; record[{1}] = ++clwhy->count[probe]; }} return value;",
          kRecord, kKept));
  change.prologue = fmt::format(
      "clwhy->log = clwhy_log;"
      " const uint clwhy_group = get_group_id(0) + get_num_groups(0) * (get_group_id(1) + get_num_groups(1) "
      "* get_group_id(2));"
      " if (clwhy_group % {0}u == {0}u / 2) clwhy->records = {1} + (clwhy_group / {0}u * {2} + clwhy->lane) "
      "* {3};",
      group_step_, probes_, product(group_), probes_ * kRecord);
  std::size_t probe = 0;
  for (const Access& access : kernel_.accesses()) {
    if (is_traced(access)) {
      const std::size_t total = subject_.bytes_of(access.target(), launch_);
      std::string code = fmt::format("{}; if ((ulong)at + {} > {}u) clwhy->log[{}] = 1;",
                                     note(probe, *access.node, "at"), access.bytes, total, probe);
      if (maps_.contains(access.target())) {
        code += fmt::format(
            " else for (uint k = 0; k < {0}; k += {1}) ((__global uchar*)clwhy->log)[{2}u + (at + k) / {1}] "
            "= 1;",
            access.bytes, subject_.device.gauge.sector_bytes, maps_.at(access.target()).begin);
      }
      change.redirects[probe] = {.code = code, .only_looks = true};
    }
    ++probe;
  }
  std::size_t exits = probe + decisions_.size();
  for (const Node* decision : decisions_) {
    const Node& condition = condition_of(*decision);
    const std::string call = note(probe, *decision, "");
    const std::string open = call.substr(0, call.size() - 1);
    if (condition.kind == Kind::nothing) {
      change.edits.insert(condition.outer.begin, open + "1)");
    } else if (decision->kind != Kind::switch_statement) {
      change.edits.wrap(condition.outer, open + "!!(", "))", 2);
    } else if (condition.type.bytes <= 4) {
      change.edits.wrap(condition.outer, "(int)" + open + "(", "))", 2);
    }
    if (decision->kind == Kind::loop)
      on_leaving(*decision,
                 fmt::format("clwhy_note(clwhy, {0}, clwhy->count[{0}], clwhy->count[{1}])", exits++, probe),
                 kernel_.program(), change.edits);
    ++probe;
  }
  return change;
}

Trace Tracer::read(std::span<const std::uint32_t> log) const {
  Trace trace;
  std::size_t probe = 0;
  for (; probe < kernel_.accesses().size(); ++probe)
    trace.accesses.emplace_back(Records(*this, log, probe).access()).is_out_of_bounds = log[probe] != 0;
  std::size_t exits = probe + decisions_.size();
  for (const Node* decision : decisions_) {
    const Records records(*this, log, probe++);
    if (decision->kind == Kind::loop) {
      trace.loops[decision] = records.loop(Records(*this, log, exits++));
    } else {
      trace.branches[decision] = records.branch(*decision);
    }
  }
  for (const auto& [memory, map] : maps_) {
    const auto sectors = std::as_bytes(log).subspan(map.begin, map.size());
    trace.touched_bytes[memory] =
        static_cast<double>(subject_.device.gauge.sector_bytes * std::ranges::count(sectors, std::byte{1}));
  }
  return trace;
}

}  // namespace clwhy::why
