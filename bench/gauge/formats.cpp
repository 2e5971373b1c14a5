#include "gauge/formats.hpp"

#include <cmath>

#include "output/json_file.hpp"
#include "output/words.hpp"

namespace clwhy {
namespace {

constexpr int kFormat = 1;

const std::map<std::string, Curve Curves::*> kCurveKeys{
    {"dense_ns", &Curves::dense},      {"sparse_ns", &Curves::sparse},         {"pairs_ns", &Curves::pairs},
    {"local_ns", &Curves::local},      {"constant_ns", &Curves::constant},     {"chains_ns", &Curves::chains},
    {"branch_runs_ns", &Curves::runs}, {"local_strides_ns", &Curves::strides}, {"read_GBps", &Curves::reads}};

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json nonzero(std::size_t value) { return value > 0 ? Json(value) : Json(); }

std::string bytes_text(double bytes) {
  return bytes >= kMiB ? figure(bytes / kMiB) + " MiB" : figure(bytes / kKiB) + " KiB";
}

std::string row(const std::string& what, const std::string& measured, const std::string& claimed = "") {
  std::string line = fmt::format("{:26}{:44}{}", what, measured, claimed);
  return line.erase(line.find_last_not_of(' ') + 1) + "\n";
}

std::string count_text(std::optional<std::size_t> count, const char* unit) {
  return count ? fmt::format("{} {}", *count, unit) : "not shown";
}

std::string latency_text(std::optional<double> nanoseconds) {
  return nanoseconds ? figure(*nanoseconds) + " ns" : "not shown";
}

std::string speed_text(const Level& level) {
  return latency_text(level.latency_ns) + (level.read_gbps ? ", " + figure(*level.read_gbps) + " GB/s" : "");
}

}  // namespace

std::string description_text(const Curves& curves, const DeviceInfo& device) {
  const Description found = infer(curves);
  const auto claim = [](std::size_t value, const std::string& text) { return value > 0 ? text : ""; };
  std::string text = fmt::format("{}, {} compute units\n\n", device.name, device.compute_units) +
                     row("", "Measured", "The driver says");
  text += row("SIMD width", count_text(found.simd_width, "work-items"),
              claim(device.reported_group_multiple,
                    fmt::format("groups in multiples of {}, ", device.reported_group_multiple)) +
                  fmt::format("vectors of {}", device.float_lanes));
  text += row("Local memory's banks", count_text(found.bank_count, "of 4 bytes"),
              device.reports_local_memory ? "it is memory of its own" : "it is part of global memory");
  text += row("Cache line", count_text(found.line_bytes, "bytes"),
              claim(device.reported_line_bytes, fmt::format("{} bytes", device.reported_line_bytes)));
  text += row("Fetched on a miss", count_text(found.fetch_bytes, "bytes"));
  const std::string one_cache =
      claim(device.reported_cache_bytes, "one cache, of " + bytes_text(device.reported_cache_bytes));
  if (found.caches.empty()) text += row("Caches", "not shown", one_cache);
  for (std::size_t level = 0; level < found.caches.size(); ++level) {
    const Level& cache = found.caches[level];
    text += row(fmt::format("Cache {}", level + 1), bytes_text(cache.bytes) + ", " + speed_text(cache),
                level + 1 == found.caches.size() ? one_cache : "");
  }
  text +=
      row("Memory", found.memory ? speed_text(*found.memory) : "not shown", bytes_text(device.global_bytes));
  text += row("Local memory", latency_text(found.local_latency_ns), bytes_text(device.local_bytes));
  text += row("Constant memory", latency_text(found.constant_latency_ns), bytes_text(device.constant_bytes));
  text += row("A dependent FMA", latency_text(found.fma_latency_ns),
              claim(device.clock_mhz, fmt::format("a clock of {} MHz", device.clock_mhz)));
  text += row("Work-items that fill it",
              found.items_to_fill ? fmt::format("{:.0f}, with one chain of FMAs each", *found.items_to_fill)
                                  : "not shown");
  return text +
         "\nTimes are measured; widths and sizes are inferred from them. A cache's size is what one "
         "work-item can use of it,\n"
         "its latency that of a dependent load, and its bandwidth that of reads by the whole device.\n";
}

Json description_json(const Curves& curves, const DeviceInfo& device) {
  const Description found = infer(curves);
  Json caches = Json::array();
  for (const Level& cache : found.caches) {
    caches.push_back({{"bytes", std::llround(cache.bytes)},
                      {"latency_ns", cache.latency_ns},
                      {"read_GBps", or_null(cache.read_gbps)}});
  }
  Json points{{"readers", curves.readers}};
  for (const auto& [key, curve] : kCurveKeys) points[key] = curves.*curve;
  return {{"describe_format", kFormat},
          {"context", measured_on(device)},
          {"simd_width", or_null(found.simd_width)},
          {"bank_count", or_null(found.bank_count)},
          {"line_bytes", or_null(found.line_bytes)},
          {"fetch_bytes", or_null(found.fetch_bytes)},
          {"caches", caches},
          {"memory", found.memory ? Json{{"latency_ns", found.memory->latency_ns},
                                         {"read_GBps", or_null(found.memory->read_gbps)}}
                                  : Json()},
          {"local_latency_ns", or_null(found.local_latency_ns)},
          {"constant_latency_ns", or_null(found.constant_latency_ns)},
          {"fma_latency_ns", or_null(found.fma_latency_ns)},
          {"work_items_to_fill", found.items_to_fill ? Json(std::llround(*found.items_to_fill)) : Json()},
          {"driver_claims",
           {{"compute_units", device.compute_units},
            {"clock_mhz", nonzero(device.clock_mhz)},
            {"group_multiple", nonzero(device.reported_group_multiple)},
            {"float_vector_width", device.float_lanes},
            {"has_local_memory", device.reports_local_memory},
            {"global_bytes", device.global_bytes},
            {"local_bytes", device.local_bytes},
            {"constant_bytes", device.constant_bytes},
            {"line_bytes", nonzero(device.reported_line_bytes)},
            {"cache_bytes", nonzero(device.reported_cache_bytes)}}},
          {"curves", points}};
}

Curves curves_in(const Json& description) {
  const Json& points = description.at("curves");
  Curves curves{.readers = points.at("readers")};
  for (const auto& [key, curve] : kCurveKeys) points.at(key).get_to(curves.*curve);
  return curves;
}

}  // namespace clwhy
