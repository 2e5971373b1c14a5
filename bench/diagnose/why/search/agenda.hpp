// The single fixes and the probes of a case, the likeliest causes first, for as long as there is time.
#pragma once

#include <deque>

#include "diagnose/why/search/probe_search.hpp"
#include "diagnose/why/search/single_fixes.hpp"

namespace clwhy::why {

using Task = std::variant<Offer, Hypothesis>;

// First the faults that the source or the trace shows, then bounds, and last what might suit any kernel.
std::deque<Task> by_likelihood(const std::vector<Offer>& offers, const std::vector<Hypothesis>& hypotheses);

class Agenda {
 public:
  Agenda(const std::vector<Hypothesis>& hypotheses, Trials& trials, Meter& meter, Ledger& ledger)
      : tasks_(by_likelihood(single_offers(trials), hypotheses)),
        trials_(trials),
        meter_(meter),
        ledger_(ledger) {}

  void work_while(const std::function<bool()>& has_time);

  // Lists the rest as not tried.
  void give_up();

  // The fixes that gain, are verified, and can go in a patch.
  [[nodiscard]] const std::vector<Attempt>& singles() const { return singles_; }

 private:
  std::deque<Task> tasks_;
  Trials& trials_;
  Meter& meter_;
  Ledger& ledger_;
  std::vector<Attempt> singles_;
};

}  // namespace clwhy::why
