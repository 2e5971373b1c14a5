#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <thread>
#include <vector>

namespace clwhy::reference {

// Calls work(first, length) for pieces of up to `piece` that cover [0, count), on all cores.
template <class Work>
void in_parallel(std::ptrdiff_t count, std::ptrdiff_t piece, const Work& work) {
  std::atomic<std::ptrdiff_t> next = 0;
  const auto take_pieces = [&] {
    for (std::ptrdiff_t first = 0; (first = next.fetch_add(piece)) < count;)
      work(first, std::min(piece, count - first));
  };
  static const std::ptrdiff_t cores = std::thread::hardware_concurrency();
  std::vector<std::jthread> helpers;
  while (std::ssize(helpers) + 1 < std::min(cores, count / piece)) helpers.emplace_back(take_pieces);
  take_pieces();
}

}  // namespace clwhy::reference
