#include "run/poison.hpp"

#include <fmt/format.h>

#include <cstring>

#include "reference/parallel.hpp"
#include "run/pieces.hpp"
#include "support/error.hpp"

namespace clwhy {
namespace {

// All ones is a NaN in every float type, so an unwritten element that is read spoils the result.
constexpr std::byte kPoison{0xff};

// The NaN's quiet bit, counted from the lowest bit of a half, a float or a double.
std::size_t quiet_bit(std::size_t bytes) { return bytes == 2 ? 9 : bytes == 4 ? 22 : 51; }

// Each element is all ones but for its lowest byte: a NaN, or a small negative number. That byte differs
// between buffers and along the guard, so a copy from one guard to another shows. Where a kernel may write,
// the NaNs are signalling ones, which any arithmetic in place changes.
std::vector<std::byte> guard_pattern(std::size_t bytes, const Buffer& buffer, std::size_t position) {
  std::vector<std::byte> guard(bytes, kPoison);
  const std::size_t step = buffer.element_bytes();
  const bool signals = !is_integer(buffer.element) && buffer.role != Role::input;
  for (std::size_t index = 0; index < bytes / step; ++index) {
    guard[index * step] = static_cast<std::byte>((index * (index + 1) / 2 + position + 1) % 255);
    if (signals) guard[index * step + quiet_bit(step) / 8] &= ~(std::byte{1} << (quiet_bit(step) % 8));
  }
  return guard;
}

}  // namespace

void set_guards(Storage& storage, const Buffer& buffer, std::size_t position) {
  if (storage.guard() == 0) return;
  const std::vector<std::byte> guard = guard_pattern(storage.guard(), buffer, position);
  storage.write(-std::ssize(guard), guard);
  storage.write(static_cast<std::ptrdiff_t>(storage.bytes()), guard);
}

void check_guards(Storage& storage, const Buffer& buffer, std::size_t position) {
  if (storage.guard() == 0) return;
  const std::vector<std::byte> pattern = guard_pattern(storage.guard(), buffer, position);
  std::vector<std::byte> guard(storage.guard());
  for (const std::ptrdiff_t offset : {-std::ssize(guard), static_cast<std::ptrdiff_t>(storage.bytes())}) {
    storage.read(offset, guard);
    if (guard == pattern) continue;
    throw Failure(fmt::format("wrong result: wrote {} of buffer {}",
                              offset < 0 ? "before the start" : "past the end", buffer.name));
  }
}

// Integers have no NaN, so each gets a value far from its own right one.
void poison(Storage& storage, const Buffer& buffer, Workspace& workspace) {
  // Poison would count as written. Writing no bytes makes the driver drop what it still knows of a freed
  // buffer that had the same address.
  if (buffer.role == Role::scratch && workspace.device().traits.tracks_accesses)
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

std::size_t bytes_still_poisoned(Storage& storage, Workspace& workspace) {
  std::size_t count = 0;
  for_each_piece(workspace, storage.bytes(), [&](std::ptrdiff_t offset, std::span<std::byte> piece) {
    storage.read(offset, piece);
    count += std::ranges::count(piece, kPoison);
  });
  return count;
}

}  // namespace clwhy
