#include "harness/verify.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "harness/error.hpp"
#include "harness/watchdog.hpp"
#include "reference/parallel.hpp"

namespace clwhy {
namespace {

// Buffers are checked piece by piece, so that no second copy of them is held.
constexpr std::size_t kPieceBytes = 32 * kMiB;
constexpr std::size_t kShareBytes = kMiB;  // of a piece, for one core

// All ones is a NaN in every float type, so a guard or an unwritten element that is read spoils the result.
constexpr std::byte kPoison{0xff};

void for_each_piece(Workspace& workspace, std::size_t bytes,
                    const std::function<void(std::ptrdiff_t, std::span<std::byte>)>& visit) {
  const std::span<std::byte> piece = workspace.staging(std::min(bytes, kPieceBytes));
  for (std::size_t offset = 0; offset < bytes; offset += kPieceBytes) {
    visit(static_cast<std::ptrdiff_t>(offset), piece.first(std::min(kPieceBytes, bytes - offset)));
  }
}

void set_guards(Storage& storage) {
  if (storage.guard() == 0) return;
  const std::vector<std::byte> guard(storage.guard(), kPoison);
  storage.write(-std::ssize(guard), guard);
  storage.write(static_cast<std::ptrdiff_t>(storage.bytes()), guard);
}

void check_guards(Storage& storage, const std::string& name) {
  if (storage.guard() == 0) return;
  std::vector<std::byte> guard(storage.guard());
  for (const std::ptrdiff_t offset : {-std::ssize(guard), static_cast<std::ptrdiff_t>(storage.bytes())}) {
    storage.read(offset, guard);
    if (std::ranges::count(guard, kPoison) != std::ssize(guard)) {
      throw Failure(fmt::format("wrong result: wrote {} of buffer {}",
                                offset < 0 ? "before the start" : "past the end", name));
    }
  }
}

// Integers have no NaN, so each gets a value far from its own right one.
void poison(Storage& storage, const Buffer& buffer, Workspace& workspace) {
  // Oclgrind reports a read of scratch memory that nothing has written, and poison would count as written.
  // Writing no bytes makes it drop what it still knows of a freed buffer that had the same address.
  if (buffer.role == Role::scratch && workspace.device().info.is_simulator)
    return storage.write(0, std::span(&kPoison, 0));
  const bool has_right_integers =
      is_integer(buffer.element) && buffer.role == Role::output && !workspace.lacks_answer(buffer);
  for_each_piece(workspace, storage.bytes(), [&](std::ptrdiff_t offset, std::span<std::byte> piece) {
    if (has_right_integers) {
      const std::span<std::byte> right = workspace.expected(buffer).subspan(offset);
      reference::in_parallel(std::ssize(piece), kShareBytes, [&](std::size_t first, std::size_t bytes) {
        std::ranges::transform(right.subspan(first, bytes), piece.subspan(first).begin(),
                               [](std::byte byte) { return byte ^ std::byte{0x80}; });
      });
    } else if (offset == 0) {  // the later pieces are the same
      std::memset(piece.data(), std::to_integer<int>(kPoison), piece.size());
    }
    storage.write(offset, piece);
  });
}

struct Differences {
  double largest = 0;
  std::size_t wrong = 0;
  std::string first;
};

template <class T>
double distance(T one, T other) {
  if constexpr (std::is_integral_v<T>) {
    // Exact even where the difference overflows T, or the values have more digits than a double.
    return static_cast<double>(static_cast<std::uint64_t>(std::max(one, other)) -
                               static_cast<std::uint64_t>(std::min(one, other)));
  } else {
    return std::abs(static_cast<double>(one) - static_cast<double>(other));
  }
}

template <class T>
std::string text_of(T value) {
  if constexpr (std::is_same_v<T, Half>) {
    return fmt::to_string(static_cast<double>(value));
  } else {
    return fmt::format("{}", +value);
  }
}

// The median of a sample, which a few huge values cannot sway.
template <class T>
double typical_size(std::span<T> values) {
  constexpr std::size_t kSamples = 4099;  // a prime, so that they do not all fall in one column
  std::vector<double> sizes;
  for (std::size_t i = 0; i < kSamples; ++i) {
    const double size = std::abs(static_cast<double>(values[i * values.size() / kSamples]));
    sizes.push_back(std::isfinite(size) ? size : 0);
  }
  return median(sizes);
}

template <class T>
void compare(std::span<T> got, std::span<T> right, std::size_t base, Tolerance tolerance,
             Differences& found) {
  double largest = found.largest;
  for (std::size_t i = 0; i < got.size(); ++i) {
    const auto value = static_cast<double>(got[i]);
    const auto wanted = static_cast<double>(right[i]);
    const double error = distance(got[i], right[i]);
    const double allowed = tolerance.absolute + tolerance.relative * std::abs(wanted);
    if (error <= allowed && std::isfinite(error)) {
      if (error > largest) largest = error;
    } else if (std::isnan(wanted) ? std::isnan(value) : std::isinf(wanted) && value == wanted) {
      continue;
    } else if (found.wrong++ == 0) {
      found.first = fmt::format("[{}] is {}, expected {}", base + i, text_of(got[i]), text_of(right[i]));
      if (allowed > 0 && std::isfinite(allowed)) found.first += fmt::format(" within {:.2g}", allowed);
    }
  }
  found.largest = largest;
}

Differences differences(Storage& storage, const Buffer& buffer, Workspace& workspace, Tolerance tolerance) {
  const std::span<std::byte> expected = workspace.expected(buffer);
  if (tolerance.typical > 0) {
    tolerance.absolute +=
        tolerance.typical *
        std::visit([&]<class T>(T) { return typical_size(view_as<T>(expected)); }, buffer.element);
  }
  Differences found;
  for_each_piece(workspace, storage.bytes(), [&](std::ptrdiff_t offset, std::span<std::byte> piece) {
    storage.read(offset, piece);
    std::vector<Differences> shares(ceil_div(piece.size(), kShareBytes));
    reference::in_parallel(std::ssize(piece), kShareBytes, [&](std::size_t first, std::size_t bytes) {
      const std::span<std::byte> got = piece.subspan(first, bytes);
      const std::span<std::byte> right = expected.subspan(offset + first, bytes);
      if (std::memcmp(got.data(), right.data(), bytes) == 0) return;
      Differences& share = shares[first / kShareBytes];
      std::visit(
          [&]<class T>(T) {
            compare(view_as<T>(got), view_as<T>(right), (offset + first) / sizeof(T), tolerance, share);
          },
          buffer.element);
    });
    for (const Differences& share : shares) {
      if (found.wrong == 0) found.first = share.first;
      found.wrong += share.wrong;
      found.largest = std::max(found.largest, share.largest);
    }
  });
  return found;
}

}  // namespace

double verify(const Case& variant, Execution& execution, Workspace& workspace) {
  const std::vector<Buffer> buffers = all_buffers(workspace.problem(), variant);
  for (const Buffer& buffer : buffers) {
    set_guards(execution.storage(buffer.name));
    if (buffer.role != Role::input) poison(execution.storage(buffer.name), buffer, workspace);
  }
  for (const Transfer& download : variant.downloads) {
    const Buffer& source = workspace.buffer(download.from);
    if (source.role == Role::output) poison(workspace.on_device(source.name), source, workspace);
  }
  execution.restore();
  {
    const watchdog::Deadline deadline(watchdog::Scope::launch);
    execution.run(1);
  }

  double largest = 0;
  for (const Buffer& buffer : buffers) {
    Storage& storage = execution.storage(buffer.name);
    check_guards(storage, buffer.name);
    if (buffer.role == Role::scratch || workspace.lacks_answer(buffer)) continue;
    const bool is_input = buffer.role == Role::input;
    const Tolerance tolerance =
        is_input ? Tolerance{}
                 : variant.own_tolerance.value_or(buffer.tolerance.value_or(workspace.problem().tolerance));
    const Differences found = differences(storage, buffer, workspace, tolerance);
    if (found.wrong > 0) {
      throw Failure(fmt::format("wrong result: {} of {} elements of {} {}; the first, {}{}", found.wrong,
                                buffer.count, buffer.name, is_input ? "were overwritten" : "differ",
                                buffer.name, found.first));
    }
    largest = std::max(largest, found.largest);
  }
  return largest;
}

}  // namespace clwhy
