#include "describe/setup.hpp"

namespace clwhy {

Size Setup::fit(Size wanted) const {
  while (wanted.count() > device.largest_group)
    (wanted.width > wanted.height ? wanted.width : wanted.height) /= 2;
  return wanted;
}

}  // namespace clwhy
