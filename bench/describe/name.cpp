#include "describe/name.hpp"

#include <stdexcept>

namespace clwhy {

Name::Name(std::string variant, std::vector<Param> params)
    : variant_(std::move(variant)), params_(std::move(params)) {
  if (variant_.find_first_of("/:") != std::string::npos) {
    throw std::logic_error("the variant " + variant_ +
                           " holds a / or a :. Give a name's keys as axes: {\"variant\", {axis(value)}}");
  }
  spell();
}

Name Name::with(Param param) const {
  Name longer = *this;
  longer.params_.push_back(std::move(param));
  longer.spell();
  return longer;
}

Name Name::in(const std::string& fixture, bool is_comparison) const {
  Name full = *this;
  full.fixture_ = fixture;
  full.is_comparison_ = is_comparison;
  full.spell();
  return full;
}

void Name::spell() {
  text_ = fixture_.empty() ? variant_ : fixture_ + (is_comparison_ ? "/compare/" : "/") + variant_;
  for (const Param& param : params_) text_ += "/" + param.key + ":" + param.text;
}

}  // namespace clwhy
