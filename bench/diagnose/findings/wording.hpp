// The one place where findings become words.
#pragma once

#include "diagnose/findings/finding.hpp"

namespace clwhy {

struct Words {
  std::string title;     // "uncoalesced loads of a"
  std::string advice;    // in sentences; an estimate has a clause
  std::string subject;   // "the loads of a", for a remark
  std::string attempt;   // "other groups for k", where it was not tried; the subject, unless it differs
  std::string step;      // "4×8 outputs per work-item", among the steps of a patch
  std::string gives_up;  // in a sentence, where the fix is inexact
};

Words words_of(const Facts& facts);  // as --why says them
Words words_of(const Finding& finding);
Words words_of(const Combination& combination);

// "launch blur with the local size (32, 8) …", as a sentence that follows "Host:".
std::string host_text(const fact::HostChange& change);
std::string host_text(const std::vector<fact::HostChange>& changes);

std::string subject_of(const Remark& remark);

// Empty for what was timed and gains nothing.
std::string reason_of(const Remark& remark);

// Of what was measured: "14.5× faster with a fix (verified)"
std::string gain_text(Evidence evidence, double speedup);

// "bank conflict on tile"
std::string label_of(const Finding& estimate);

// The model is good to a factor of about two.
std::string two_digits(double value);

// "k.cl:9,10 grid.h:4", cut short after `most` lines.
std::string places_text(const Places& places, std::size_t most);

}  // namespace clwhy
