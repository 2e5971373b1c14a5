#pragma once

#include <cstddef>
#include <span>

namespace clwhy::reference {

// `in` has rows of `width`. Moves are exact, so this is both the reference and the timed baseline.
void transpose(std::span<const float> in, std::span<float> out, std::size_t width);

}  // namespace clwhy::reference
