// Which entries a run is about.
#pragma once

#include "describe/suite.hpp"
#include "measure/tuning_file.hpp"
#include "select/case_request.hpp"

namespace clwhy {

// The experiment's entries, or else the fixtures', that pass the filter. Refuses when there is none.
std::vector<Entry> chosen_entries(const CaseRequest& request, const TuningFile* winners = nullptr,
                                  bool tunes = false);

// Refuses if one of the run's outputs is one of these files.
void require_inputs_kept(const CaseRequest& request, const std::vector<std::filesystem::path>& inputs);

// Returns the run's status.
int list_entries(const std::vector<Entry>& entries);

// Adds the device, and the kernels that suit it.
void choose_setup(CaseRequest& request);

// What the fixtures are given: the setup, with the speed of --size_for. The ceilings' probes keep the real
// one.
Setup sized_setup(const CaseRequest& request);

// Once each, and without the libraries and transfers, which have no source. Refuses if there are none.
std::vector<const Case*> cases_with_kernels(const std::vector<Entry>& entries, const std::string& purpose);

}  // namespace clwhy
