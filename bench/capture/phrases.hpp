// The pieces of text that the account and the findings share.
#pragma once

#include "capture/account.hpp"

namespace clwhy::capture {

// "1 launch", "2 launches"
std::string counted(std::size_t count, const std::string& one, const std::string& several = "");

std::string bytes_text(std::size_t bytes);
std::string percent_text(double part, double whole);

// "672 MiB uploaded from pageable memory in 42 calls, at 9.10 GB/s"
std::string route_text(Route route, const Moved& moved);

// "1000 blocking reads and 2 calls of clFinish"
std::string round_trips_text(const Account& account);

// As a shell reads it.
std::string shell_word(const std::string& word);

}  // namespace clwhy::capture
