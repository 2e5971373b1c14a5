#include "diagnose/why/transforms/chunks.hpp"

namespace clwhy::why {

Chunks::Chunks(const Node& loop, std::string size, std::string position, const Workpiece& piece, Draft& draft)
    : loop_(loop),
      range_(*piece.values.range_of(loop)),
      editor_(draft.editor),
      size_(std::move(size)),
      position_(std::move(position)),
      first_(draft.local_name("first_" + range_.counter->name)),
      by_(times_step(range_, editor_)),
      starts_low_(range_.start->value.value_or(-1) >= 0 && *range_.start->value < 0x1p20 &&
                  !has_define(*range_.start, piece.program)) {}

std::string Chunks::counter() const {
  return fmt::format("const {} {} = {} + {}{};\n", type_text(*range_.counter, editor_), range_.counter->name,
                     first_, position_, by_);
}

std::string Chunks::lines(const std::string& each, const Provisos& provisos,
                          const std::string& remark) const {
  const std::string bound = loop_[kLoopCondition].name + " " + editor_.operand(*range_.bound);
  Texts tests;
  if (!provisos.empty()) tests.push_back(provisos_text(provisos));
  // From any other start, or with a step, the end of a chunk could overflow or be compared as unsigned.
  if (starts_low_ && by_.empty()) {
    tests.push_back(fmt::format("{} + ({} - 1) {}", first_, size_, bound));
  } else {
    tests.push_back(fmt::format("{0} {1} && (long){0} + ({2} - 1){3} {1}", first_, bound, size_,
                                by_.empty() ? "" : " * (long)" + editor_.operand(*range_.step)));
  }
  return fmt::format("{} {} = {};\n", type_text(*range_.counter, editor_), first_,
                     editor_.text_of(*range_.start)) +
         block(fmt::format("for (; {}; {} += {}{})", fmt::join(tests, " && "), first_, size_, by_), each) +
         comment(remark) + editor_.lines_of(loop_, replacing({{range_.start, first_}}), false);
}

}  // namespace clwhy::why
