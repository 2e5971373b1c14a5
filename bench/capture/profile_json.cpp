// profile.json
#include "capture/findings.hpp"
#include "capture/report.hpp"
#include "output/json_file.hpp"
#include "output/words.hpp"

namespace clwhy::capture {
namespace {

constexpr int kFormat = 1;

Json json_of(const Spent& spent) {
  return {{"calls", spent.calls},
          {"seconds", spent.seconds},
          {"median_seconds", spent.median_seconds},
          {"untimed_calls", spent.untimed_calls}};
}

Json json_of(const Moved& moved) {
  return {{"calls", moved.calls}, {"bytes", moved.bytes}, {"seconds", moved.seconds}};
}

double ratio_or_zero(double part, double whole) { return whole > 0 ? part / whole : 0; }

Json json_of(const Origin& origin) {
  return {{"program", origin.program},
          {"device", origin.device},
          {"source_digest", origin.source_digest},
          {"parameters", origin.parameters},
          {"experiment", origin.experiment}};
}

Json json_of(const KernelProfile& kernel, const Profile& profile) {
  const Replay& replay = kernel.replay;
  const bool has_experiment = !replay.experiment.empty();
  Json entry{{"name", kernel.name}};
  entry.update(json_of(kernel.spent));
  entry.update(
      {{"typical_seconds", kernel.spent.typical_seconds},
       {"share", ratio_or_zero(kernel.spent.seconds, profile.kernel_seconds())},
       {"share_of_run", ratio_or_zero(profile.in_run(kernel.spent.seconds), profile.account.seconds.wall())},
       {"experiment",
        has_experiment ? Json(kernel.name + "/" + replay.experiment.filename().string()) : Json()},
       {"verified", replay.is_verified},
       {"replay_seconds", replay.is_verified ? Json(replay.seconds) : Json()},
       {"replay_time_differs", kernel.replay_time_differs()},
       {"reason", without_folders(replay.reason)},
       {"origin", has_experiment ? json_of(replay.origin) : Json()}});
  return entry;
}

Json json_of(const ProgramFinding& finding, const Profile& profile) {
  const FindingWords words = words_of(finding, profile);
  const auto* hot = std::get_if<HotKernel>(&finding.facts);
  return {{"kind", kind_of(finding)},
          {"seconds", finding.seconds},
          {"estimate", finding.is_estimate},
          {"text", words.evidence + " " + words.remedy +
                       (finding.is_estimate ? " The time at stake is an estimate." : "")},
          {"evidence", words.evidence},
          {"remedy", words.remedy},
          {"kernel", hot != nullptr ? Json(hot->kernel->name) : Json()}};
}

Json transfers_json(const Profile& profile) {
  constexpr std::array kKeys{"upload_pageable", "upload_pinned", "download_pageable", "download_pinned",
                             "copy_host_ptr",   "maps",          "on_device"};
  Json transfers = json_of(profile.transfers);
  for (std::size_t route = 0; route < kKeys.size(); ++route)
    transfers[kKeys.at(route)] = json_of(profile.account.routes.at(route));
  transfers["repeated_uploads"] = json_of(profile.account.repeated_uploads);
  return transfers;
}

Json builds_json(const Profile& profile) {
  Json builds = json_of(profile.builds);
  std::size_t repeats = 0;
  for (const RebuiltSource& source : profile.account.rebuilt) repeats += source.repeats;
  builds.update({{"repeated", repeats}, {"failed", profile.failed_builds}, {"logs", profile.build_logs}});
  return builds;
}

}  // namespace

std::string as_json(const Profile& profile, const Ended& ended) {
  const Account& account = profile.account;
  Json document{{"capture_format", kFormat},
                {"version", kVersion},
                {"exit_code", ended.status < 0 ? Json() : Json(ended.status)},
                {"signal", ended.status < 0 ? Json(-ended.status) : Json()},
                {"device", profile.device},
                {"wall_seconds", account.seconds.wall()},
                {"device_busy_seconds", account.seconds.kernels},
                {"capture_seconds", account.capture_seconds},
                {"estimated_timing_seconds", account.estimated_driver_seconds},
                {"account", Json::array()},
                {"findings", Json::array()},
                {"incomplete", Json::array()},
                {"kernels", Json::array()},
                {"transfers", transfers_json(profile)},
                {"builds", builds_json(profile)},
                {"allocations",
                 {{"calls", account.allocations.calls},
                  {"bytes", account.allocations.bytes},
                  {"after_a_release", account.reallocations.calls}}},
                {"round_trips", account.all_round_trips()}};
  for (const AccountLine& line : account_lines(profile))
    document["account"].push_back(
        {{"part", line.key}, {"title", line.title}, {"seconds", line.seconds}, {"details", line.details}});
  for (const ProgramFinding& finding : findings_of(profile))
    document["findings"].push_back(json_of(finding, profile));
  for (const ExtensionUse& use : profile.extensions)
    document["incomplete"].push_back(incompleteness_text(use));
  for (const KernelProfile& kernel : profile.kernels) document["kernels"].push_back(json_of(kernel, profile));
  return file_text(document);
}

}  // namespace clwhy::capture
