// Which tuned convolution runs, and with what parameters.
#pragma once

#include "parts/stencil.hpp"

namespace clwhy {

Tunable tuned_convolution(const Setup& setup, const Image& image, const Problem& problem);

}  // namespace clwhy
