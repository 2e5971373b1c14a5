#include "diagnose/findings/facts.hpp"

#include <tuple>

namespace clwhy {
namespace {

template <class Fact>
auto subject_key(const Fact& fact) {
  if constexpr (requires { fact.access; }) {
    return fact.access;
  } else if constexpr (requires { fact.array; }) {
    return fact.array;
  } else if constexpr (requires { fact.kernel, fact.from; }) {
    return std::tuple(fact.kernel, fact.from);
  } else if constexpr (requires { fact.kernel; }) {
    return fact.kernel;
  } else if constexpr (requires { fact.items; }) {
    return fact.items;
  } else {
    return std::monostate();
  }
}

}  // namespace

Facts::Facts() = default;
Facts::Facts(const Facts& other) = default;
Facts::Facts(Facts&& other) noexcept = default;
Facts& Facts::operator=(const Facts& other) = default;
Facts& Facts::operator=(Facts&& other) noexcept = default;
Facts::~Facts() = default;

bool Facts::operator==(const Facts& other) const {
  return static_cast<const fact::Any&>(*this) == static_cast<const fact::Any&>(other);
}

bool have_one_subject(const Facts& one, const Facts& other) {
  return std::visit(
      [&]<class Fact>(const Fact& own) {
        const Fact* alike = std::get_if<Fact>(&other);
        return alike != nullptr && subject_key(own) == subject_key(*alike);
      },
      one);
}

std::string buffer_of(const Facts& facts) {
  return std::visit(
      [](const auto& fact) -> std::string {
        if constexpr (requires { fact.access; }) return fact.access.buffers.at(0);
        if constexpr (requires { fact.array; }) return fact.array;
        return "";
      },
      facts);
}

void add_items(Facts& facts, const Facts& more) {
  std::visit(
      [&]<class Fact>(Fact& own) {
        if constexpr (requires { own.items; }) {
          for (const auto& item : std::get<Fact>(more).items) own.items.push_back(item);
        }
      },
      facts);
}

}  // namespace clwhy
