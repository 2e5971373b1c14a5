#include "diagnose/why/source/kernel_cache.hpp"

#include <algorithm>
#include <numeric>

namespace clwhy::why {
namespace {

// The candidates of a search come and go.
constexpr std::size_t kMostKept = 256;

// Accesses are measured from the argument with the lowest offset, so that none lies before it.
std::vector<std::size_t> same_buffers(const Launch& launch) {
  std::vector<std::size_t> first(launch.args.size());
  for (std::size_t index = 0; index < first.size(); ++index) {
    first[index] = index;
    if (!std::holds_alternative<std::string>(launch.args[index])) continue;
    const auto place = [&](std::size_t one) { return std::pair(launch.view_of(one).offset, one); };
    for (std::size_t other = 0; other < first.size(); ++other) {
      if (launch.args[other] == launch.args[index] && place(other) < place(first[index]))
        first[index] = other;
    }
  }
  return first;
}

std::string build_of(const Launch& launch) {
  std::string key = launch.file;
  for (const Define& define : launch.defines) key += " " + define.name + "=" + define.text;
  return launch.user ? key + " " + launch.user->folder + " " + launch.user->options : key;
}

}  // namespace

SourceReader KernelCache::reader_for(const Launch& launch) {
  return {files_, parser_,
          [this, launch](const std::set<std::string>& names) {
            const std::pair key(build_of(launch), names);
            return macros_.contains(key) ? macros_.at(key) : macros_[key] = probe_(names, launch);
          },
          dialects_[build_of(launch)]};
}

std::shared_ptr<const Kernel> KernelCache::kernel_with(const Launch& launch, const FileTexts& changed,
                                                       const std::vector<std::size_t>& same_buffers) {
  const std::pair<Key, std::string> key{{build_of(launch), changed}, launch.kernel};
  if (programs_.size() > kMostKept && !programs_.contains(key)) {
    programs_.clear();
    kernels_.clear();
    sources_.clear();
  }
  std::shared_ptr<const Program>& program = programs_[key];
  if (!program) program = read_program(launch, changed, reader_for(launch));
  std::shared_ptr<const Kernel>& kernel = kernels_[{program.get(), same_buffers}];
  if (!kernel) kernel = std::make_shared<const Kernel>(program, same_buffers);
  return kernel;
}

std::shared_ptr<const Kernel> KernelCache::kernel_of(const Launch& launch, const FileTexts& changed) {
  return kernel_with(launch, changed, same_buffers(launch));
}

std::shared_ptr<const Kernel> KernelCache::kernel_for_any_call(const Launch& launch,
                                                               const FileTexts& changed) {
  std::vector<std::size_t> own(launch.args.size());
  std::iota(own.begin(), own.end(), 0);
  return kernel_with(launch, changed, own);
}

std::string KernelCache::changed_source(const Launch& launch, const FileTexts& changed) {
  const Key key{build_of(launch), changed};
  if (sources_.contains(key)) return sources_.at(key);
  const auto parsed = programs_.lower_bound({key, ""});
  const bool is_parsed = parsed != programs_.end() && parsed->first.first == key && parsed->second;
  const Sources sources =
      is_parsed ? parsed->second->sources : read_sources(launch, changed, reader_for(launch));
  const auto has_changed = [&](const SourceFile& file) { return changed.contains(file.path); };
  return sources_[key] = std::ranges::any_of(sources.files, has_changed) ? sources.joined().chars : "";
}

}  // namespace clwhy::why
