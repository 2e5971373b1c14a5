#include "output/fields.hpp"

#include <cmath>

#include "output/version.hpp"
#include "output/words.hpp"

namespace clwhy {
namespace {

// Keys have only been added since the first release.
constexpr int kFormatVersion = 1;

Json value_of(const Param& param) {
  if (!param.number) return param.text;
  const bool is_whole = *param.number == std::floor(*param.number) && std::abs(*param.number) <= 0x1p53;
  return is_whole ? Json(static_cast<std::int64_t>(*param.number)) : Json(*param.number);
}

void add_ceilings(const Ceilings& ceilings, Json& context) {
  const std::vector<std::tuple<Ceiling, const char*, double>> all{
      {Ceiling::copy, "copy_GBps", ceilings.copy / 1e9},
      {Ceiling::read, "read_GBps", ceilings.read / 1e9},
      {Ceiling::write, "write_GBps", ceilings.write / 1e9},
      {Ceiling::fma, "fma_GFLOPS", ceilings.flops / 1e9},
      {Ceiling::launch, "launch_us", ceilings.launch_seconds * 1e6},
      {Ceiling::cache, "cache_MiB", ceilings.cache_bytes / kMiB},
      {Ceiling::cache, "cache_read_GBps", ceilings.cache_read / 1e9}};
  context["ceilings"] = Json::object();
  context["missing_ceilings"] = Json::object();
  for (const auto& [ceiling, key, value] : all) {
    if (ceilings.missing.contains(ceiling)) {
      context["missing_ceilings"][key] = without_folders(ceilings.missing.at(ceiling));
    } else {
      context["ceilings"][key] = value;
    }
  }
  context["ceilings_are_cached"] = ceilings.are_cached;
}

}  // namespace

bool is_slow(const Speed& speed) {
  return speed.flops > 0 &&
         (speed.flops < 0.6 * kFullSpeed.flops || speed.bytes_per_second < 0.6 * kFullSpeed.bytes_per_second);
}

Json context_fields(const Setup& setup, const TimedRun& run) {
  const Conditions& conditions = run.conditions();
  const DeviceInfo& device = conditions.device;
  // Results are for sharing, so they name neither the host nor a path.
  Json context{{"host_name", ""},
               {"executable", "clwhy"},
               {"format_version", kFormatVersion},
               {"version", kVersion},
               {"commit", kCommit},
               {"build_type", kBuildType},
               {"device", device.name},
               {"device_kind", device.kind()},
               {"compute_units", device.compute_units},
               {"platform", device.platform},
               {"driver", device.driver},
               {"kernels", setup.gpu_kernels ? "gpu" : "cpu"},
               {"quick", setup.quick},
               {"cache", conditions.cold ? "cold" : "warm"},
               {"clock", keyword(conditions.ceilings.clocks.trusted)},
               {"cases_planned", run.entries().size()}};
  if (const Speed& speed = setup.device.gauge.speed;
      is_slow(speed) && run.entries().front().role != CaseRole::user)
    context["sized_for"] = fmt::format("{:.0f},{:.0f}", speed.flops / 1e9, speed.bytes_per_second / 1e9);
  add_ceilings(conditions.ceilings, context);
  return context;
}

Json identity_fields(const Entry& entry) {
  const Name& name = entry.name();
  const Case& subject = entry.subject();
  const Comparison* comparison = entry.comparison();
  Json params = Json::object();
  Json axes = Json::array();
  for (const Param& param : name.params()) {
    params[param.key] = value_of(param);
    axes.push_back({{"name", param.key}, {"unit", param.unit}, {"kind", keyword(param.kind)}});
  }
  for (const Param& param : all_params(subject)) params.emplace(param.key, value_of(param));
  Json fields{{"fixture", name.fixture()},
              {"variant", name.variant()},
              {"params", params},
              {"axes", axes},
              {"problem_bytes", total_bytes(subject.problem->buffers)},
              {"role", keyword(entry.role)},
              {"description", entry.variant.description},
              {"is_comparison", comparison != nullptr}};
  if (entry.variant.step != Step::other)
    fields["step"] = entry.variant.step == Step::first ? "first" : "last";
  if (comparison != nullptr) {
    fields.update({{"control", comparison->control.name.text()},
                   {"treatment", comparison->treatment.name.text()},
                   {"change", comparison->change},
                   {"avoidable", comparison->is_avoidable}});
  }
  return fields;
}

Json measured_fields(const Entry& entry, const Row& row) {
  Json fields{{"status", "measured"},
              {"bound", keyword(row.placement.bound)},
              {"residency", keyword(row.placement.residency)},
              {"clock", keyword(row.measured.clock)},
              {"events_distrusted", row.measured.distrusts_events},
              {"notes", notes_of(entry, row)}};
  if (row.ratio) fields.update({{"verdict", keyword(row.ratio->verdict())}, {"cause", row.cause}});
  return fields;
}

}  // namespace clwhy
