// Reads each kernel once.
#pragma once

#include "diagnose/why/source/kernel.hpp"

namespace clwhy::why {

// Its functions throw Unsupported or a Failure. `changed` takes the place of the files on disk.
class KernelCache {
 public:
  using Probe =
      std::function<std::map<std::string, std::int64_t>(const std::set<std::string>&, const Launch&)>;

  KernelCache(Probe probe, std::filesystem::path kernel_dir)
      : probe_(std::move(probe)), files_(std::move(kernel_dir)) {}

  // Parameters that this launch gives one buffer count as one.
  std::shared_ptr<const Kernel> kernel_of(const Launch& launch, const FileTexts& changed = {});

  // Each parameter is a buffer of its own, which others may or may not be given too.
  std::shared_ptr<const Kernel> kernel_for_any_call(const Launch& launch, const FileTexts& changed);

  // With its headers in place. It is empty if none of the launch's files has changed.
  std::string changed_source(const Launch& launch, const FileTexts& changed);

 private:
  using Key = std::pair<std::string, FileTexts>;

  SourceReader reader_for(const Launch& launch);
  std::shared_ptr<const Kernel> kernel_with(const Launch& launch, const FileTexts& changed,
                                            const std::vector<std::size_t>& same_buffers);

  Probe probe_;
  KernelFiles files_;
  Parser parser_;
  std::map<std::pair<std::string, std::set<std::string>>, std::map<std::string, std::int64_t>> macros_;
  std::map<std::pair<Key, std::string>, std::shared_ptr<const Program>> programs_;
  std::map<std::pair<const Program*, std::vector<std::size_t>>, std::shared_ptr<const Kernel>> kernels_;
  std::map<Key, std::string> sources_;
  std::map<std::string, Dialect> dialects_;
};

}  // namespace clwhy::why
