#include "diagnose/why/probes/trace.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "diagnose/why/probes/counting.hpp"
#include "diagnose/why/probes/scaffold.hpp"

namespace clwhy::why {
namespace {

// For each sampled work-item and probe, the log has its first values, each plus one, and then its count.
constexpr std::size_t kKept = 16;
constexpr std::size_t kRecord = kKept + 1;
constexpr std::size_t kMostRecordWords = std::size_t{1} << 22;
constexpr std::size_t kSampledItems = 16384;
constexpr std::size_t kSparseStep = 16;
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

  [[nodiscard]] bool stays() const { return all_ > 0 && moving_ == 0; }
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

  [[nodiscard]] double per_item() const {
    double total = 0;
    for (std::size_t item = 0; item < items_; ++item) total += at(item, kKept);
    return total / static_cast<double>(items_);
  }

  // Each kept offset, with its work-item.
  void add_offsets(std::vector<std::pair<std::uint32_t, std::uint32_t>>& offsets) const {
    for (std::size_t item = 0; item < items_; ++item) {
      for (std::size_t turn = 0; turn < kKept; ++turn) {
        if (at(item, turn) > 0) offsets.emplace_back(at(item, turn), item);
      }
    }
  }

  [[nodiscard]] AccessTrace access() const {
    AccessTrace trace{requests()};
    Strides lanes;
    Strides trips;
    for (const Request& request : trace.requests) {
      for (std::size_t lane = 1; lane < request.size(); ++lane) lanes.add(request[lane - 1], request[lane]);
    }
    for (std::size_t item = 0; item < items_; ++item) {
      for (std::size_t turn = 1; turn < kKept; ++turn) {
        if (at(item, turn - 1) > 0 && at(item, turn) > 0) trips.add(at(item, turn - 1), at(item, turn));
      }
    }
    trace.per_item = per_item();
    trace.is_fixed = trips.stays();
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

Tracer::Tracer(const Subject& subject, std::size_t launch, TraceOptions options)
    : subject_(subject),
      launch_(launch),
      options_(options),
      kernel_(*subject.kernels[launch]),
      group_(group_of(subject.launches[launch], subject.device)),
      decisions_(kernel_.find([](const Node& node) {
        return node.kind == Kind::loop || node.kind == Kind::if_statement ||
               node.kind == Kind::switch_statement;
      })),
      image_calls_(kernel_.find([](const Node& node) { return reads_image(node) || writes_image(node); })),
      probes_(first_tally() + 1 + image_calls_.size()),
      all_groups_(product(subject.launches[launch].rounded_global()) / product(group_)) {
  const std::size_t items = product(group_);
  const std::size_t wanted = std::min(std::min(kSampledItems, kMostRecordWords / (probes_ * kRecord)) / items,
                                      all_groups_ / (options.is_sparse ? kSparseStep : 1));
  // An odd step does not keep to one column of a grid whose side is a power of two.
  group_step_ = ceil_div(all_groups_, std::max<std::size_t>(wanted, 1)) | 1U;
  groups_ = ceil_div(all_groups_ - std::min(group_step_, all_groups_) / 2, group_step_);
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
  group_step_ = std::min(group_step_, all_groups_);
}

std::size_t Tracer::first_tally() const {
  return kernel_.accesses().size() + decisions_.size() + kernel_.find(Kind::loop).size();
}

// With one pair of parentheses, a cast to a vector in front would take the comma for its own.
void Tracer::add_tallies(Change& change) const {
  change.functions += helper_function(
      "void", "clwhy_tally", "uint probe, uint count",
      fmt::format("if (clwhy->records) clwhy->log[clwhy->records + probe * {} + {}] += count;", kRecord,
                  kKept));
  const auto tally = [&](const Node& node, std::size_t probe, std::size_t count) {
    change.edits.wrap(node.span, fmt::format("((clwhy_tally(clwhy, {}, {}), ", probe, count), "))");
  };
  std::size_t probe = first_tally();
  for (const auto& [site, flops] : flop_sites(kernel_)) tally(*site, probe, flops);
  for (const Node* call : image_calls_) tally(*call, ++probe, 1);
}

StoreTrace Tracer::stores_to(const Location& memory, std::span<const std::uint32_t> log) const {
  std::vector<std::pair<std::uint32_t, std::uint32_t>> offsets;
  for (std::size_t probe = 0; probe < kernel_.accesses().size(); ++probe) {
    const Access& access = kernel_.accesses()[probe];
    if (access.stores && !access.loads && access.target() == memory)
      Records(*this, log, probe).add_offsets(offsets);
  }
  if (offsets.empty()) return {};
  std::ranges::sort(offsets);
  const auto stores = static_cast<double>(offsets.size());
  offsets.erase(std::ranges::unique(offsets).begin(), offsets.end());
  const auto writers = static_cast<double>(offsets.size());
  const auto elements =
      std::ranges::unique(offsets, {}, [](const auto& one) { return one.first; }).begin() - offsets.begin();
  return {writers / static_cast<double>(elements), stores / writers};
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
  if (options_.is_sparse) change.prologue += " else return;";
  if (options_.counts_work) add_tallies(change);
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
    const auto seen =
        static_cast<double>(subject_.device.gauge.sector_bytes * std::ranges::count(sectors, std::byte{1}));
    trace.touched_bytes[memory] =
        options_.is_sparse ? std::min(seen * static_cast<double>(all_groups_) / static_cast<double>(groups_),
                                      static_cast<double>(subject_.bytes_of(memory, launch_)))
                           : seen;
    trace.stores[memory] = stores_to(memory, log);
  }
  if (!options_.counts_work) return trace;
  trace.flops = Records(*this, log, probe = first_tally()).per_item();
  for (const Node* call : image_calls_) trace.pixels[call] = Records(*this, log, ++probe).per_item();
  return trace;
}

}  // namespace clwhy::why
