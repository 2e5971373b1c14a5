#include "capture/report.hpp"

#include <nlohmann/json.hpp>

#include "output/json_file.hpp"
#include "output/layout.hpp"
#include "output/version.hpp"
#include "output/words.hpp"

namespace clwhy::capture {
namespace {

constexpr int kFormat = 1;
constexpr std::size_t kNameColumns = 40;
constexpr std::size_t kMostRows = 20;

std::string why_nothing(const Profile& profile, const Ended& ended) {
  if (profile.was_loaded) {
    return "The program opened OpenCL, and launched no kernel. It may have found no device that it accepts, "
           "and used the host: "
           "OpenCV takes a CPU only with OPENCV_OPENCL_DEVICE=:CPU:, and runs kernels only on a UMat.";
  }
  if (!ended.had_loader) {
    return "No OpenCL call was seen, and no OpenCL loader with layers was found. CUDA's has none: install "
           "ocl-icd 2.3 or later "
           "(on Debian and Ubuntu: apt install ocl-icd-libopencl1).";
  }
  if (ended.status != 0)
    return "No OpenCL call was seen before the program failed. Check that it runs without --capture.";
  return "No OpenCL call was seen. The program may not use OpenCL. It may clear its environment, as sudo and "
         "containers do, or leave the work to a server. Or it has a loader without layers built in or named "
         "by its RPATH: then put ocl-icd's libOpenCL.so.1 in LD_PRELOAD.";
}

std::string row(const std::string& name, const Spent& spent, const std::string& share) {
  const bool fits = name.size() <= kNameColumns;
  const auto time = [](double seconds) { return seconds > 0 ? duration_text(seconds) : "-"; };
  return fmt::format("{}{:{}} {:>9} {:>10} {:>10} {:>6}\n", fits ? "" : name + "\n", fits ? name : "",
                     kNameColumns, spent.calls, time(spent.median_seconds), time(spent.seconds), share);
}

std::string replay_text(const Replay& replay) {
  if (replay.experiment.empty())
    return replay.reason.empty() ? "" : wrapped("no experiment: " + replay.reason, 4);
  const std::string outcome =
      replay.is_verified ? "its replay gives the program's output, in " + duration_text(replay.seconds)
                         : "its replay is not verified: " + replay.reason;
  return wrapped(replay.experiment.string() + ": " + outcome, 4);
}

std::string difference_note(const KernelProfile& kernel) {
  if (!kernel.replay_time_differs()) return "";
  return wrapped(
      fmt::format("The replay takes a very different time from the program's launches, which typically "
                  "take {}. What makes the replay faster may not help the program.",
                  duration_text(kernel.spent.typical_seconds)),
      4);
}

Json json_of(const Spent& spent) {
  return {{"calls", spent.calls},
          {"seconds", spent.seconds},
          {"median_seconds", spent.median_seconds},
          {"untimed_calls", spent.untimed_calls}};
}

double share_of(const KernelProfile& kernel, const Profile& profile) {
  return kernel.spent.seconds > 0 ? kernel.spent.seconds / profile.kernel_seconds() : 0;
}

}  // namespace

std::string as_text(const Profile& profile, const Ended& ended) {
  std::string text = "\n";
  if (ended.status != 0)
    text += fmt::format("clwhy: the program ended with {} {}\n", ended.status < 0 ? "signal" : "exit code",
                        std::abs(ended.status));
  if (profile.kernels.empty()) return text + wrapped(why_nothing(profile, ended), 7, "clwhy:");
  const std::string head = fmt::format("{:{}} {:>9} {:>10} {:>10} {:>6}\n", "Kernel", kNameColumns, "Calls",
                                       "Median", "Total", "Share");
  const std::string line = std::string(head.size() - 1, '-') + "\n";
  text += head + line;
  std::size_t left_out = 0;
  for (const KernelProfile& kernel : profile.kernels) {
    if (&kernel >= profile.kernels.data() + kMostRows && kernel.replay.experiment.empty()) {
      ++left_out;
      continue;
    }
    text += row(kernel.name, kernel.spent, fmt::format("{:.1f}%", 100 * share_of(kernel, profile))) +
            replay_text(kernel.replay) + difference_note(kernel);
    if (kernel.spent.untimed_calls > 0)
      text += fmt::format("    {} of its calls have no time: they failed, or were not seen to end\n",
                          kernel.spent.untimed_calls);
  }
  if (left_out > 0) text += fmt::format("and {} more, in profile.json\n", left_out);
  return text + line + row("Transfers, fills and maps", profile.transfers, "-") +
         row("Builds, on the host", profile.builds, "-");
}

std::string as_json(const Profile& profile, const Ended& ended) {
  Json kernels = Json::array();
  for (const KernelProfile& kernel : profile.kernels) {
    const Replay& replay = kernel.replay;
    Json& entry = kernels.emplace_back(Json{{"name", kernel.name}});
    entry.update(json_of(kernel.spent));
    entry.update({{"typical_seconds", kernel.spent.typical_seconds},
                  {"share", share_of(kernel, profile)},
                  {"experiment", replay.experiment.empty()
                                     ? Json()
                                     : Json(kernel.name + "/" + replay.experiment.filename().string())},
                  {"verified", replay.is_verified},
                  {"replay_seconds", replay.is_verified ? Json(replay.seconds) : Json()},
                  {"replay_time_differs", kernel.replay_time_differs()},
                  {"reason", without_folders(replay.reason)}});
  }
  const Json document{{"capture_format", kFormat},
                      {"version", kVersion},
                      {"exit_code", ended.status < 0 ? Json() : Json(ended.status)},
                      {"signal", ended.status < 0 ? Json(-ended.status) : Json()},
                      {"kernels", kernels},
                      {"transfers", json_of(profile.transfers)},
                      {"builds", json_of(profile.builds)}};
  return file_text(document);
}

}  // namespace clwhy::capture
