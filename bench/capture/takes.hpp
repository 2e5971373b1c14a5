// Which of a shape's saved launches stands for it. The layer asks in order to delete the others, and clwhy
// asks once the program has ended.
#pragma once

#include "capture/board.hpp"
#include "capture/spool.hpp"

namespace clwhy::capture {

struct Take {
  std::filesystem::path folder;
  LaunchRecord record;
};

inline std::filesystem::path takes_folder(const std::filesystem::path& spool, std::uint64_t shape_key) {
  return spool / "takes" / std::to_string(shape_key);
}

// Those that are complete, in the order of their launches.
inline std::vector<Take> takes_in(const std::filesystem::path& folder) {
  std::vector<Take> takes;
  std::error_code none_saved;
  for (const std::filesystem::path& take : std::filesystem::directory_iterator(folder, none_saved)) {
    if (exists(take / "launch")) takes.push_back({take, read_record<LaunchRecord>(take / "launch")});
  }
  std::ranges::sort(takes, {}, [](const Take& take) { return take.record.number; });
  return takes;
}

// One that does the work, nearest to the middle of a run of so many launches. `takes` is not empty.
inline const Take& best_take(const std::vector<Take>& takes, const Shape& shape, std::uint64_t launches) {
  constexpr std::uint64_t kFarLonger = 10;
  const Take& best = *std::ranges::min_element(takes, {}, [&](const Take& take) {
    const LaunchRecord& launch = take.record;
    return std::tuple(!shape.is_working(Shape::warm_time(launch.number, launch.nanoseconds)),
                      launch.number == 1, std::abs(std::log(2.0 * launch.number / (launches + 2.0))));
  });
  // A long first launch is not just a cold one if the later ones have nothing left to do.
  const LaunchRecord& first = takes.front().record;
  const bool did_it_all = first.changes_memory() && !best.record.changes_memory() &&
                          first.nanoseconds > kFarLonger * best.record.nanoseconds &&
                          kFarLonger * first.nanoseconds > shape.nanoseconds;
  return did_it_all ? takes.front() : best;
}

}  // namespace clwhy::capture
