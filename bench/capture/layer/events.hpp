// A launch that is being saved is followed by copies of its memory. Until those have ended, the program must
// neither change that memory nor free it. So wherever it waits for the launch, it waits for the last copy.
#pragma once

#include <algorithm>
#include <array>
#include <tuple>
#include <vector>

#include "capture/layer/layer.hpp"

namespace clwhy::capture {

// The caller keeps both events alive until it ends the delay.
void delay_until(cl_event launched, const Event& last_copy);
void end_delay(cl_event launched);

// A wait list of the program's, as the driver must get it.
class WaitList {
 public:
  WaitList(cl_uint count, const cl_event* given) noexcept;

  [[nodiscard]] const cl_event* events() const { return copies_.empty() ? given_ : replaced_.data(); }

 private:
  const cl_event* given_;
  std::vector<cl_event> replaced_;
  std::vector<Event> copies_;
};

// Calls a function of the driver that takes such a list.
template <class Function, class... Arguments>
auto with_wait_list(Function function, Arguments... given) {
  constexpr std::array kIsList{std::is_same_v<Arguments, const cl_event*>...};
  constexpr std::size_t kList = std::ranges::find(kIsList, true) - kIsList.begin();
  std::tuple arguments(given...);
  const WaitList awaited(std::get<kList - 1>(arguments), std::get<kList>(arguments));
  std::get<kList>(arguments) = awaited.events();
  return std::apply(function, arguments);
}

// For the end of a call that blocks: brings the counts and the saved launches up to date.
void after_waiting(bool for_whole_queue) noexcept;

}  // namespace clwhy::capture
