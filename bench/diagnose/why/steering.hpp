#pragma once

#include "diagnose/why/subject.hpp"

namespace clwhy::why {

// Whether the buffer may hold anything, since its values reach no address, loop or barrier in any launch.
bool steers_nothing(const std::string& buffer, const Subject& subject);

}  // namespace clwhy::why
