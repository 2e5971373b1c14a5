#include "diagnose/why/lab/other_data.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "reference/parallel.hpp"
#include "run/poison.hpp"
#include "run/watchdog.hpp"
#include "support/error.hpp"
#include "support/stopwatch.hpp"

namespace clwhy::why {
namespace {

using Bytes = std::vector<std::byte>;
using Contents = std::map<std::string, Bytes>;

enum class Data { both_signs, wide_range, special_values };

constexpr std::ptrdiff_t kPiece = 1 << 18;
constexpr double kWorthKeepingSeconds = 0.1;
constexpr std::size_t kMostKeptBytes = 1024 * kMiB;

// An output counts as the same if inputs that differ by so many roundings move it as far.
constexpr double kNudgeRoundings = 16;
constexpr double kNudgeMargin = 8;

// Across a wide range, the order of two operations can decide whether a few outputs overflow.
constexpr double kOverflowingShare = 0.01;

std::uint64_t scrambled(std::uint64_t seed) {
  seed = (seed ^ (seed >> 31U)) * 0x9E3779B97F4A7C15U;
  seed = (seed ^ (seed >> 29U)) * 0xD6E8FEB86659FD93U;
  return seed ^ (seed >> 32U);
}

template <class T>
double epsilon_of() {
  return sizeof(T) == 2 ? 0x1p-10 : sizeof(T) == 4 ? 0x1p-23 : 0x1p-52;
}

// Special values are dense in one half and sparse in the other, where long sums stay finite.
template <class T>
T drawn(Data data, std::uint64_t random, bool is_dense) {
  const double unit = static_cast<double>(random >> 32U) * 0x1p-31 - 1;
  const bool is_special = data == Data::special_values && random % (is_dense ? 8 : 4096) == 0;
  if constexpr (std::is_integral_v<T>) {
    const bool takes_all = data == Data::wide_range && (std::is_unsigned_v<T> || sizeof(T) < 4);
    const double size = data == Data::wide_range ? 0x1p14 : 100;
    return static_cast<T>(is_special ? 0
                          : takes_all
                              ? random
                              : static_cast<std::int64_t>(size * (std::is_signed_v<T> ? unit : unit + 1)));
  } else {
    constexpr std::array kSpecial{0.0, -0.0, HUGE_VAL, -HUGE_VAL, static_cast<double>(NAN), 1e-40};
    const int range = sizeof(T) == 2 ? 7 : 60;
    if (is_special) return static_cast<T>(kSpecial[(random >> 12U) % kSpecial.size()]);
    return static_cast<T>(
        data == Data::wide_range ? std::ldexp(unit, static_cast<int>(random % (2 * range)) - range) : unit);
  }
}

// `nudge` moves each float by some roundings, up or down.
Bytes made_up(const Buffer& buffer, Data data, int nudge) {
  Bytes bytes(buffer.bytes());
  const std::uint64_t seed = std::hash<std::string>()(buffer.name);
  const auto fill = [&]<class T>(T) {
    const std::span<T> values = view_as<T>(bytes);
    reference::in_parallel(std::ssize(values), kPiece, [&](std::size_t first, std::size_t count) {
      for (std::size_t at = first; at < first + count; ++at) {
        const std::uint64_t random = scrambled(seed + at);
        values[at] = drawn<T>(data, random, 2 * at < values.size());
        if (std::is_integral_v<T> || nudge == 0) continue;
        const int sign = scrambled(random) % 2 == 0 ? nudge : -nudge;
        values[at] =
            static_cast<T>(static_cast<double>(values[at]) * (1 + sign * kNudgeRoundings * epsilon_of<T>()));
      }
    });
  };
  std::visit(fill, buffer.element);
  return bytes;
}

// Throws a Failure if it writes beside a buffer.
Contents outputs_of(Execution& execution, const std::vector<Buffer>& buffers, const Contents& inputs) {
  Contents outputs;
  execution.restore();
  for (std::size_t position = 0; position < buffers.size(); ++position) {
    const Buffer& buffer = buffers[position];
    set_guards(execution.storage(buffer.name), buffer, position);
    if (buffer.role == Role::output) outputs[buffer.name].resize(buffer.bytes());
    if (buffer.role == Role::output && !buffer.is_in_place())
      execution.storage(buffer.name).write(0, outputs[buffer.name]);
    if (inputs.contains(buffer.name)) execution.storage(buffer.name).write(0, inputs.at(buffer.name));
  }
  {
    const watchdog::Deadline deadline(watchdog::Scope::launch);
    execution.run(1);
  }
  for (std::size_t position = 0; position < buffers.size(); ++position)
    check_guards(execution.storage(buffers[position].name), buffers[position], position);
  for (auto& [name, bytes] : outputs) execution.storage(name).read(0, bytes);
  return outputs;
}

template <class T>
double at(const Bytes& bytes, std::size_t index) {
  return static_cast<double>(reinterpret_cast<const T*>(bytes.data())[index]);
}

// Infinite between a number, an infinity and a NaN.
double distance(double one, double other) {
  if (one == other || (std::isnan(one) && std::isnan(other))) return 0;
  return std::isfinite(one) && std::isfinite(other) ? std::abs(one - other) : HUGE_VAL;
}

template <class T>
double typical_size(const Bytes& bytes) {
  constexpr std::size_t kSamples = 1021;
  constexpr std::size_t kEnough = 64;
  const std::size_t count = bytes.size() / sizeof(T);
  std::vector<double> sizes;
  // A small launch can leave nearly all of a large output zero.
  for (const std::size_t samples : {kSamples, count}) {
    if (sizes.size() >= kEnough) break;
    sizes.clear();
    for (std::size_t sample = 0; sample < samples; ++sample) {
      const double size = std::abs(at<T>(bytes, samples == count ? sample : sample * count / samples));
      if (std::isfinite(size) && size > 0) sizes.push_back(size);
    }
  }
  std::ranges::sort(sizes);
  return sizes.empty() ? 0 : sizes[sizes.size() / 2];
}

class DataRun {
 public:
  DataRun(const Case& variant, Execution& original, const DataTrial& trial, Data data, KeptOutputs& kept)
      : variant_(variant),
        buffers_(all_buffers(*variant.problem, variant)),
        original_(original),
        trial_(trial),
        data_(data),
        kept_(kept) {}

  std::string difference_of(Execution& changed) {
    const Contents inputs = inputs_with(0);
    try {
      right_ = original_outputs(inputs, 0);
    } catch (const Failure&) {
      return "";  // the original does not take such data
    }
    Contents got;
    try {
      got = outputs_of(changed, buffers_, inputs);
    } catch (const Failure& failure) {
      return failure.what();
    }
    for (const Buffer& buffer : buffers_) {
      if (buffer.role != Role::output || got.at(buffer.name) == right_.at(buffer.name)) continue;
      const std::string found =
          std::visit([&]<class T>(T) { return compare<T>(buffer, got.at(buffer.name)); }, buffer.element);
      if (!found.empty()) return found;
    }
    return "";
  }

 private:
  [[nodiscard]] Contents inputs_with(int nudge) const {
    Contents inputs;
    for (const Buffer& buffer : buffers_) {
      if (trial_.buffers.contains(buffer.name)) inputs[buffer.name] = made_up(buffer, data_, nudge);
    }
    return inputs;
  }

  Contents original_outputs(const Contents& inputs, int nudge) {
    const std::pair key{static_cast<int>(data_), nudge};
    if (kept_.by_data_and_nudge.contains(key)) return kept_.by_data_and_nudge.at(key);
    const Stopwatch spent;
    Contents outputs = outputs_of(original_, buffers_, inputs);
    std::size_t bytes = kept_.bytes;
    for (const auto& output : outputs) bytes += output.second.size();
    if (spent.seconds() > kWorthKeepingSeconds && bytes <= kMostKeptBytes) {
      kept_.by_data_and_nudge[key] = outputs;
      kept_.bytes = bytes;
    }
    return outputs;
  }

  // How far the original's own output moves with its inputs' last digits, or from run to run.
  template <class T>
  double sensitivity(const std::string& name, std::size_t index) {
    if (nudged_.empty())
      nudged_ = {original_outputs(inputs_with(1), 1), original_outputs(inputs_with(-1), -1)};
    const double own = at<T>(right_.at(name), index);
    return std::max(distance(own, at<T>(nudged_[0].at(name), index)),
                    distance(own, at<T>(nudged_[1].at(name), index)));
  }

  template <class T>
  std::string compare(const Buffer& buffer, const Bytes& got) {
    const Bytes& right = right_.at(buffer.name);
    const Tolerance own =
        variant_.own_tolerance.value_or(buffer.tolerance.value_or(variant_.problem->tolerance));
    const double roundings = std::min((trial_.may_round ? 8192 : 512) * epsilon_of<T>(), 0.02);
    const double share = std::max(own.relative, std::is_integral_v<T> ? 0 : roundings);
    const double floor = own.absolute + (data_ == Data::wide_range ? 0 : share * typical_size<T>(right));
    const Padding padding = original_.padding(buffer.name);
    const double spare = data_ == Data::wide_range && !std::is_integral_v<T>
                             ? kOverflowingShare * static_cast<double>(buffer.count)
                             : 0;
    double wrong = 0;
    for (std::size_t index = 0; index < buffer.count; ++index) {
      const double wanted = at<T>(right, index);
      const double value = at<T>(got, index);
      const bool is_lost_in_a_double =
          std::is_integral_v<T> && sizeof(T) == 8 && std::memcmp(&right[index * 8], &got[index * 8], 8) != 0;
      const double error = std::max(distance(wanted, value), is_lost_in_a_double ? 1.0 : 0.0);
      // A sum that overflows in both directions ends as an infinity or a NaN, by its order.
      const bool both_overflow = data_ == Data::wide_range && trial_.reorders_sums &&
                                 !std::isfinite(wanted) && !std::isfinite(value);
      if (error == 0 || both_overflow ||
          (std::isfinite(error) && error <= floor + share * std::abs(wanted)) ||
          padding.covers(index * sizeof(T)) || error <= kNudgeMargin * sensitivity<T>(buffer.name, index) ||
          ++wrong <= spare)
        continue;
      return fmt::format("{}[{}] is {:g}, where the original gives {:g}", buffer.name, index, value, wanted);
    }
    return "";
  }

  const Case& variant_;
  std::vector<Buffer> buffers_;
  Execution& original_;
  const DataTrial& trial_;
  Data data_;
  KeptOutputs& kept_;
  Contents right_;
  std::vector<Contents> nudged_;
};

}  // namespace

std::string compare_on_other_data(const Case& variant, Execution& original, Execution& changed,
                                  const DataTrial& trial, KeptOutputs& kept) {
  for (const auto& [data, name] : {std::pair{Data::both_signs, "both signs"},
                                   {Data::wide_range, "a wide range"},
                                   {Data::special_values, "zeros, infinities and NaNs"}}) {
    const std::string found = DataRun(variant, original, trial, data, kept).difference_of(changed);
    if (!found.empty()) return fmt::format("on data with {}, {}", name, found);
  }
  return "";
}

bool is_as_accurate(const Case& variant, Execution& original, Execution& changed, Execution& precise) {
  const std::vector<Buffer> buffers = all_buffers(*variant.problem, variant);
  const Contents before = outputs_of(original, buffers, {});
  const Contents after = outputs_of(changed, buffers, {});
  const Contents right = outputs_of(precise, buffers, {});
  const auto worst_error = [&](const Buffer& buffer, const Contents& got) {
    const Padding padding = original.padding(buffer.name);
    return std::visit(
        [&]<class T>(T) {
          double worst = 0;
          for (std::size_t index = 0; index < buffer.count; ++index) {
            const double error =
                distance(at<T>(right.at(buffer.name), index), at<T>(got.at(buffer.name), index));
            worst = std::max(worst, padding.covers(index * sizeof(T)) ? 0 : error);
          }
          return worst;
        },
        buffer.element);
  };
  // The worst of many random errors varies by about this much.
  constexpr double kChance = 2;
  return std::ranges::all_of(buffers, [&](const Buffer& buffer) {
    if (buffer.role != Role::output) return true;
    const double old_error = worst_error(buffer, before);
    return std::isfinite(old_error) && worst_error(buffer, after) <= kChance * old_error;
  });
}

}  // namespace clwhy::why
