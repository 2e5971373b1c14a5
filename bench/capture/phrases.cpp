#include "capture/phrases.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "output/words.hpp"

namespace clwhy::capture {

std::string counted(std::size_t count, const std::string& one, const std::string& several) {
  return fmt::format("{} {}", count, count == 1 ? one : several.empty() ? one + "s" : several);
}

std::string bytes_text(std::size_t bytes) {
  for (const auto& [unit, bits] : {std::pair{"GiB", 30}, {"MiB", 20}, {"KiB", 10}}) {
    if (bytes >> bits > 0) return figure(std::ldexp(static_cast<double>(bytes), -bits)) + " " + unit;
  }
  return counted(bytes, "byte");
}

std::string percent_text(double part, double whole) {
  return fmt::format("{:.1f}%", whole > 0 ? 100 * part / whole : 0);
}

std::string route_text(Route route, const Moved& moved) {
  constexpr std::array kWhat{"uploaded from pageable memory",  "uploaded from pinned memory",
                             "downloaded to pageable memory",  "downloaded to pinned memory",
                             "copied by CL_MEM_COPY_HOST_PTR", "mapped and unmapped",
                             "copied or filled on the device"};
  // A map may move nothing, and then has no rate.
  const std::string speed =
      moved.seconds <= 0 ? ""
      : route == Route::map
          ? ", in " + duration_text(moved.seconds)
          : fmt::format(", at {} GB/s", figure(1e-9 * static_cast<double>(moved.bytes) / moved.seconds));
  return fmt::format("{} {} in {}{}", bytes_text(moved.bytes), kWhat.at(static_cast<std::size_t>(route)),
                     counted(moved.calls, "call"), speed);
}

std::string round_trips_text(const Account& account) {
  constexpr std::array<std::pair<const char*, const char*>, 5> kWhat{
      {{"call of clFinish", "calls of clFinish"},
       {"call of clWaitForEvents", "calls of clWaitForEvents"},
       {"blocking read", ""},
       {"blocking write", ""},
       {"blocking map", ""}}};
  std::vector<std::string> parts;
  for (std::size_t kind = 0; kind < kWhat.size(); ++kind) {
    if (const std::size_t count = account.round_trips.at(kind))
      parts.push_back(counted(count, kWhat.at(kind).first, kWhat.at(kind).second));
  }
  return fmt::to_string(fmt::join(parts, " and "));
}

std::string shell_word(const std::string& word) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-+=/.,:@%").find(static_cast<char>(letter)) != std::string::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return quoted + "'";
}

}  // namespace clwhy::capture
