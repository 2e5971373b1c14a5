#include "run/differences.hpp"

#include <cstring>

#include "reference/parallel.hpp"
#include "run/pieces.hpp"

namespace clwhy {

Differences differences(Storage& storage, const Buffer& buffer, Workspace& workspace, Tolerance tolerance,
                        const LaneScales& scales, const std::vector<Padding>& paddings) {
  const std::span<std::byte> expected = workspace.expected(buffer);
  Differences found;
  for_each_piece(workspace, storage.bytes(), [&](std::ptrdiff_t offset, std::span<std::byte> piece) {
    storage.read(offset, piece);
    std::vector<Differences> shares(ceil_div(piece.size(), kShareBytes));
    reference::in_parallel(std::ssize(piece), kShareBytes, [&](std::size_t first, std::size_t bytes) {
      const std::span<std::byte> got = piece.subspan(first, bytes);
      const std::span<std::byte> right = expected.subspan(offset + first, bytes);
      if (std::memcmp(got.data(), right.data(), bytes) == 0) return;
      shares[first / kShareBytes] =
          differences({got, buffer.element}, right, (offset + first) / buffer.element_bytes(), tolerance,
                      scales, paddings);
    });
    for (const Differences& share : shares) {
      if (found.wrong == 0) found.first = share.first;
      found.wrong += share.wrong;
      found.largest = std::max(found.largest, share.largest);
      found.worst = std::max(found.worst, share.worst);
      found.typical = std::max(found.typical, share.typical);
      found.worst_share = std::max(found.worst_share, share.worst_share);
    }
  });
  return found;
}

}  // namespace clwhy
