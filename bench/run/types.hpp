// What the names of types stand for in a user's program. Drivers give a typedef's own name as an argument's
// type, so only a kernel can tell.
#pragma once

#include "run/padding.hpp"
#include "run/programs.hpp"

namespace clwhy {

// A scalar or a vector.
struct Lanes {
  Element type;
  std::size_t count = 1;

  [[nodiscard]] std::size_t stored_count() const { return count == 3 ? 4 : count; }
};

// Of one of OpenCL's own names: "float4".
std::optional<Lanes> built_in_lanes(const std::string& name);

// Of a typedef too. Nothing for a struct.
std::optional<Lanes> lanes_of(const std::string& name, const Launch& launch, Programs& programs);

// Nothing for a type that has no size, or no name outside the kernel.
std::optional<std::size_t> size_of_type(const std::string& name, const Launch& launch, Programs& programs);

// As the device's compiler lays it out. Throws a Failure with that compiler's complaint.
RawValue initialised_struct(const std::string& name, const Numbers& members, const Launch& launch,
                            Programs& programs);

// The fourth lane of a 3-vector, of a typedef of one, and of those that are members of a struct.
Padding padding_of(const std::string& name, const Launch& launch, Programs& programs);

}  // namespace clwhy
