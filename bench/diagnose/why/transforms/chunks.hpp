// Runs a loop in chunks of a fixed number of iterations, and then runs the rest as it was.
#pragma once

#include "diagnose/why/transforms/code.hpp"

namespace clwhy::why {

class Chunks {
 public:
  // `size` names the number of iterations, and `position` the variable that counts them within a chunk.
  Chunks(const Node& loop, std::string size, std::string position, const Workpiece& piece, Draft& draft);

  // Declares the loop's counter, for the iteration at that position.
  [[nodiscard]] std::string counter() const;

  // What takes the loop's place. Unless the provisos hold, every iteration belongs to the rest.
  [[nodiscard]] std::string lines(const std::string& each, const Provisos& provisos,
                                  const std::string& remark) const;

 private:
  const Node& loop_;
  LoopRange range_;
  const Editor& editor_;
  std::string size_;
  std::string position_;
  std::string first_;
  std::string by_;
  bool starts_low_;
};

}  // namespace clwhy::why
