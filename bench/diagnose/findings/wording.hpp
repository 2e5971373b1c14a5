// The one place where findings become words.
#pragma once

#include "diagnose/findings/finding.hpp"

namespace clwhy {

struct Words {
  std::string title;    // "uncoalesced loads of a"
  std::string advice;   // in sentences; an estimate has a clause
  std::string subject;  // "the loads of a", for a remark
  std::string attempt;  // "other groups for k", where it was not tried; the subject, unless it differs
};

Words words_of(const Facts& facts);  // as --why says them
Words words_of(const Finding& finding);
Words words_of(const Combination& combination);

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
