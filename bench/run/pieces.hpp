// Buffers pass through the host piece by piece, so that no second copy of them is held.
#pragma once

#include <algorithm>

#include "run/workspace.hpp"

namespace clwhy {

constexpr std::size_t kPieceBytes = 32 * kMiB;
constexpr std::size_t kShareBytes = kMiB;  // of a piece, for one core

inline void for_each_piece(Workspace& workspace, std::size_t bytes,
                           const std::function<void(std::ptrdiff_t, std::span<std::byte>)>& visit) {
  const std::span<std::byte> piece = workspace.staging(std::min(bytes, kPieceBytes));
  for (std::size_t offset = 0; offset < bytes; offset += kPieceBytes) {
    visit(static_cast<std::ptrdiff_t>(offset), piece.first(std::min(kPieceBytes, bytes - offset)));
  }
}

}  // namespace clwhy
