#include <clblast.h>

#include "baselines/library.hpp"
#include "run/execution.hpp"
#include "support/error.hpp"

namespace clwhy {
namespace {

class Omatcopy : public Execution {
 public:
  Omatcopy(Workspace& workspace, Size size) : workspace_(workspace), size_(size) {}

  double run(std::size_t count) override {
    cl_command_queue queue = workspace_.device().queue();
    std::vector<cl::Event> events(count);
    for (cl::Event& event : events) {
      const clblast::StatusCode status =
          clblast::Omatcopy<float>(clblast::Layout::kRowMajor, clblast::Transpose::kYes, size_.height,
                                   size_.width, 1, workspace_.on_device("in").buffer()(), 0, size_.width,
                                   workspace_.on_device("out").buffer()(), 0, size_.height, &queue, &event());
      if (status != clblast::StatusCode::kSuccess) {
        throw Unsupported(fmt::format("CLBlast refuses it with status {}", static_cast<int>(status)));
      }
    }
    return wait_for({events.back()});
  }

  [[nodiscard]] bool has_events() const override { return true; }
  Storage& storage(const std::string& name) override { return workspace_.on_device(name); }

 private:
  Workspace& workspace_;
  Size size_;
};

Peer clblast_transpose(Size size) {
  return {[size](Workspace& workspace) {
    if (size.count() > std::numeric_limits<int>::max()) throw Unsupported("CLBlast indexes with 32 bits");
    return std::make_unique<Omatcopy>(workspace, size);
  }};
}

}  // namespace

const Library clwhy_library{.transpose = clblast_transpose};

}  // namespace clwhy
