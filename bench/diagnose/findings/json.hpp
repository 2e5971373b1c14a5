// Findings and remarks, as the files of --why_out and --explain_out hold them.
#pragma once

#include "diagnose/findings/finding.hpp"
#include "output/json_file.hpp"

namespace clwhy {

Json as_json(const Finding& finding);
Json as_json(const Combination& combination);
Json as_json(const Remark& remark);

}  // namespace clwhy
