#include "released/settings.hpp"

namespace clwhy {

const Settings& Suite::settings() const {
  if (settings_) return *settings_;
  Settings settings{setup_};
  for (const auto& [name, value] : setup_.flags) {
    if (name == "filter_size") settings.filter_size = value.at(0);
    if (name == "radius") settings.radius = Extents::of(value);
    if (name == "tensor") settings.tensor = {value.at(0), value.at(1)};
    if (name == "batch") settings.batch = value.at(0);
  }
  settings_ = std::make_shared<const Settings>(std::move(settings));
  return *settings_;
}

}  // namespace clwhy
