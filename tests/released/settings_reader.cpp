// Reads the workloads' flags, and edits a name as text, as a fixture could in the first release.
#include "harness/fixture.hpp"
#include "harness/probes.hpp"

namespace clwhy {
namespace {

void describe(Suite& suite) {
  const Settings& settings = suite.settings();
  Case copy = copy_probe(settings, "copy", 4096);
  copy.name += fmt::format("/radius:{}", settings.radius.value_or(Extents::all(1)).left);
  copy.name = copy.name + fmt::format("/n:{}", settings.tensor.value_or(TensorShape{}).n);
  copy.name.append(
      fmt::format("/filter:{}/batch:{}", settings.filter_size.value_or(3), settings.batch.value_or(1)));
  suite.add(copy);
}

const Fixture fixture("SettingsReader", describe);

}  // namespace
}  // namespace clwhy
