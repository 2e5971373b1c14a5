#include "gauge/inference.hpp"

#include <algorithm>
#include <cmath>

#include "measure/statistics.hpp"

namespace clwhy {
namespace {

// Latency that grows more slowly than this power of the footprint counts as flat.
constexpr double kFlatSlope = 0.45;

// The least step in latency between two levels. Misses in the TLB make smaller ones.
constexpr double kLevelStep = 1.7;

// A cache is full where latency has gone this far towards the next level's. Further on, the place would
// depend on how it replaces lines.
constexpr double kFullShare = 0.2;

struct Point {
  double x;
  double y;
};

using Points = std::vector<Point>;

// A larger ring is never faster, so a point above a later one was disturbed.
Points rising(const Curve& curve) {
  Points points;
  for (const auto& [x, y] : curve) points.push_back({x, y});
  for (std::size_t after = points.size(); after-- > 1;)
    points[after - 1].y = std::min(points[after - 1].y, points[after].y);
  return points;
}

struct Plateau {
  std::size_t first;
  std::size_t last;
  double height;
};

std::vector<Plateau> plateaus_of(const Points& points) {
  const auto is_flat = [&](std::size_t from) {
    return points[from + 1].y / points[from].y < std::pow(points[from + 1].x / points[from].x, kFlatSlope);
  };
  std::vector<Plateau> found;
  for (std::size_t first = 0, last = 0; first < points.size(); first = ++last) {
    while (last + 1 < points.size() && is_flat(last)) ++last;
    const bool is_end = last + 1 == points.size();
    if (last < first + 2 && !is_end) continue;  // two points can be level by chance
    const double height = points[(first + last) / 2].y;
    if (!found.empty() && height < kLevelStep * points[found.back().last].y) {
      // A shelf on the way up belongs to neither level.
      if (height < kLevelStep * found.back().height || is_end) found.back().last = last;
    } else {
      found.push_back({first, last, height});
    }
  }
  return found;
}

double knee(const Points& points, const Plateau& level, const Plateau& next) {
  const double full = points[level.last].y + kFullShare * (points[next.first].y - points[level.last].y);
  std::size_t below = level.last;
  while (below + 1 < next.first && points[below + 1].y < full) ++below;
  const Point from = points[below];
  const Point to = points[below + 1];
  return from.x * std::pow(to.x / from.x, (full - from.y) / (to.y - from.y));
}

std::size_t nearest_power_of_two(double value) {
  return std::lround(std::exp2(std::round(std::log2(value))));
}

// Of the footprints that outgrow the level before and fit this one. All but the last can be one for each
// reader.
std::optional<double> bandwidth(const Curves& curves, double before, double bytes, bool is_shared) {
  std::vector<double> rates;
  for (const auto& [footprint, rate] : curves.reads) {
    const double each = footprint / curves.readers;
    if (each >= 2 * before && (is_shared ? footprint : each) <= 0.75 * bytes) rates.push_back(rate);
  }
  return rates.empty() ? std::nullopt : std::optional(median(rates));
}

void find_levels(const Curves& curves, Description& found) {
  const Points points = rising(curves.dense);
  const std::vector<Plateau> plateaus = plateaus_of(points);
  if (plateaus.size() < 2) return;
  for (std::size_t level = 0; level + 1 < plateaus.size(); ++level) {
    const double bytes = knee(points, plateaus[level], plateaus[level + 1]);
    const double before = level > 0 ? found.caches.back().bytes : 0;
    found.caches.push_back({bytes, plateaus[level].height, bandwidth(curves, before, bytes, level > 1)});
  }
  found.memory = {points.back().x, plateaus.back().height};
  if (!curves.reads.empty()) found.memory->read_gbps = curves.reads.rbegin()->second;
}

// The first cache's bytes, over the number of lines that it holds.
std::optional<std::size_t> line_bytes(const Curves& curves, const std::vector<Level>& caches) {
  const Points points = rising(curves.sparse);
  const std::vector<Plateau> plateaus = plateaus_of(points);
  if (caches.empty() || plateaus.size() < 2) return std::nullopt;
  return nearest_power_of_two(caches.front().bytes / knee(points, plateaus[0], plateaus[1]));
}

// The second load of a pair is a hit as long as the first one's miss has fetched it too.
std::optional<std::size_t> fetch_bytes(const Curve& pairs) {
  const Points points = rising(pairs);
  if (points.empty() || points.back().y < 1.2 * points.front().y) return std::nullopt;
  const double missed = points.front().y + 0.3 * (points.back().y - points.front().y);
  return std::ranges::find_if(points, [&](const Point& point) { return point.y >= missed; })->x;
}

// Halving a run of work-items doubles the paths of a warp, once the run is shorter than the warp.
std::optional<std::size_t> simd_width(const Curve& runs) {
  if (runs.size() < 3) return std::nullopt;
  constexpr double kTwoPaths = 1.45;  // each is the least that still counts as so many
  constexpr double kFourPaths = 2.8;
  const double uniform = std::min(runs.rbegin()->second, std::next(runs.rbegin())->second);
  const auto first =
      std::ranges::find_if(runs, [&](const auto& run) { return run.second < kTwoPaths * uniform; });
  if (runs.begin()->second < kFourPaths * uniform || first == std::prev(runs.end())) return std::nullopt;
  return first->first;
}

// The cost stops growing at the stride that puts all lanes in one bank. An odd stride spreads them again.
std::optional<std::size_t> bank_count(const Curve& strides) {
  const auto is_odd = [](const auto& stride) { return stride.first > 1 && std::fmod(stride.first, 2) == 1; };
  const auto odd = std::ranges::find_if(strides, is_odd);
  if (!strides.contains(1) || odd == strides.end()) return std::nullopt;
  const double best = strides.at(1);
  const double worst = std::ranges::max_element(strides, {}, &Curve::value_type::second)->second;
  if (worst < 3 * best || odd->second > 1.5 * best) return std::nullopt;
  const auto first =
      std::ranges::find_if(strides, [&](const auto& stride) { return stride.second > 0.75 * worst; });
  const bool stays = strides.contains(2 * first->first) && strides.at(2 * first->first) > 0.75 * worst;
  const bool is_every_lane = worst > 0.75 * 32 * best;  // the kernel has 32 addresses
  return stays || is_every_lane ? std::optional<std::size_t>(first->first) : std::nullopt;
}

// Little's law: the work in flight is the full device's throughput times the latency.
std::optional<double> items_to_fill(const Curve& chains) {
  if (!chains.contains(1)) return std::nullopt;
  const auto [items, nanoseconds] = *chains.rbegin();
  if (nanoseconds < 1.5 * chains.at(1)) return std::nullopt;
  return items * chains.at(1) / nanoseconds;
}

std::optional<double> first_of(const Curve& curve) {
  return curve.empty() ? std::nullopt : std::optional(curve.begin()->second);
}

}  // namespace

Description infer(const Curves& curves) {
  Description found{.simd_width = simd_width(curves.runs),
                    .bank_count = bank_count(curves.strides),
                    .fetch_bytes = fetch_bytes(curves.pairs),
                    .local_latency_ns = first_of(curves.local),
                    .constant_latency_ns = first_of(curves.constant),
                    .fma_latency_ns = first_of(curves.chains),
                    .items_to_fill = items_to_fill(curves.chains)};
  find_levels(curves, found);
  found.line_bytes = line_bytes(curves, found.caches);
  return found;
}

}  // namespace clwhy
