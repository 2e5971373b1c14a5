// The elements that a group reaches with one access, as an array in local memory. It has an axis for each
// local id and loop counter that the address depends on, so any work-item can compute any element's address
// with the user's own expression.
#pragma once

#include "diagnose/why/analysis/variation.hpp"
#include "diagnose/why/transforms/code.hpp"

namespace clwhy::why {

struct TileAxis {
  const Node* loop = nullptr;  // whose counter it is; none for a local id
  std::size_t dimension = 0;
  std::size_t length = 0;
  std::string length_text;
  double stride = 0;  // in memory, roughly; infinite where it is not a constant
};

class Tile {
 public:
  // The access lies in `scope`, which all work-items of a group reach. `group` is empty for a guess at a
  // kernel that does not require one yet. With `has_depth`, the scope is a loop, and the tile is that of one
  // iteration. Throws Unsupported.
  Tile(const Access& access, const Node& scope, bool has_depth, const Workpiece& piece,
       const Variation& variation, const Texts& group);

  [[nodiscard]] const Access& access() const { return access_; }
  // Those in the scope under which the access is made. They count as a part of its address.
  [[nodiscard]] const Conditions& conditions() const { return conditions_; }
  [[nodiscard]] Dimensions varies_along() const { return varies_; }

  [[nodiscard]] const std::vector<TileAxis>& axes() const { return axes_; }
  [[nodiscard]] std::size_t elements() const;

  // Roughly, between neighbouring work-items, and between the iterations of a loop.
  [[nodiscard]] double stride_along(std::size_t dimension) const;
  [[nodiscard]] double stride_along(const Node& loop) const;

  // That of an axis for the work-item that makes the access.
  [[nodiscard]] std::string own_position(const TileAxis& axis) const;

  // A loop in which the group shares the elements, neighbours in memory going to neighbouring work-items.
  // `lines` gets each axis's position, and the access to that element.
  using Lines = std::function<std::string(const Texts& positions, const std::string& access)>;
  std::string shared_loop(const std::vector<TileAxis>& axes, const std::string& lane,
                          const std::string& first_lines, Draft& draft, const Lines& lines) const;

 private:
  [[nodiscard]] bool is_restated(const Node& variable) const;

  const Access& access_;
  const Node& scope_;
  bool has_depth_;
  Conditions conditions_;
  Dimensions varies_;
  const Workpiece& piece_;
  const Variation& variation_;
  Texts group_;
  Polynomial index_;
  std::vector<TileAxis> axes_;
};

// "get_local_id(1) * GROUP_X + get_local_id(0)"
std::string lane_text(const Texts& group);

// As an index into an array with these axes, the first varying slowest.
std::string flat_index(const std::vector<TileAxis>& axes, const Texts& positions);
std::string size_text(const std::vector<TileAxis>& axes);

}  // namespace clwhy::why
