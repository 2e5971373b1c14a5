#include "describe/name.hpp"

#include <charconv>
#include <cmath>
#include <sstream>

namespace clwhy {
namespace {

Param param_of(const std::string& key, const std::string& text) {
  Param param{key, text};
  for (const Axis* axis : {&kSizeAxis, &kGroupAxis}) {
    if (key == axis->name) param = (*axis)(text);
  }
  double number = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc{} && stop == text.data() + text.size() && std::isfinite(number))
    param.number = number;
  return param;
}

}  // namespace

Name::Name(std::string variant, std::vector<Param> params)
    : variant_(std::move(variant)), params_(std::move(params)) {
  assign(joined());
}

Name::Name(const std::string& text) : std::string(text) {
  std::istringstream parts(text);
  for (std::string part; std::getline(parts, part, '/');) {
    if (const std::size_t colon = part.find(':'); colon != npos) {
      params_.push_back(param_of(part.substr(0, colon), part.substr(colon + 1)));
    } else {
      variant_ += (variant_.empty() ? "" : "/") + part;
    }
  }
}

Name& Name::operator+=(const std::string& text) { return *this = Name(*this + text); }

std::string Name::joined() const {
  std::string text = variant_;
  for (const Param& param : params_) text += "/" + param.key + ":" + param.text;
  return text;
}

Name Name::with(Param param) const {
  std::vector<Param> params = params_;
  params.push_back(std::move(param));
  return {variant_, std::move(params)};
}

Name Name::in(const std::string& fixture, bool is_comparison) const {
  const std::string text(*this);
  Name full = text == joined() ? *this : Name(text);  // it can have been edited as a string
  full.fixture_ = fixture;
  full.insert(0, fixture + (is_comparison ? "/compare/" : "/"));
  return full;
}

}  // namespace clwhy
