// Gives each mode the part of the command line that is its own.
#pragma once

#include "cli/options.hpp"
#include "diagnose/check/check.hpp"
#include "diagnose/device/describe.hpp"
#include "draft/init.hpp"

namespace clwhy {

inline TimingRequest timing_request(const Options& options) {
  TimingRequest request = options.timing;
  request.cases = options.cases;
  request.tuning = options.tuning;
  request.time_wrong = options.time_wrong;
  return request;
}

inline why::WhyRequest why_request(const Options& options) {
  why::WhyRequest request = options.why;
  request.cases = options.cases;
  request.tuning_file = options.tuning.file;
  request.time_wrong = options.time_wrong;
  return request;
}

inline ExplainRequest explain_request(const Options& options) {
  ExplainRequest request = options.explain;
  request.cases = options.cases;
  request.command_line = options.command_line;
  return request;
}

inline capture::CaptureRequest capture_request(const Options& options) {
  capture::CaptureRequest request = options.capture;
  request.command = options.program;
  request.device = options.cases.device;
  request.limits = options.cases.limits;
  request.time_wrong = options.time_wrong;
  if (options.asks_why) request.why = why_request(options);
  return request;
}

inline trial::TrialRequest trial_request(const Options& options) {
  trial::TrialRequest request = options.trial;
  request.command = options.program;
  request.device = options.cases.device;
  request.limits = options.cases.limits;
  return request;
}

inline CheckRequest check_request(const Options& options) {
  return {.cases = options.cases, .command_line = options.command_line};
}

inline DescribeRequest describe_request(const Options& options) {
  return {.cases = options.cases, .tune_seconds = options.tuning.seconds, .out = options.describe_out};
}

inline InitRequest init_request(const Options& options) {
  return {.source = options.init,
          .defines = options.cases.settings,
          .device = options.cases.device,
          .limits = options.cases.limits};
}

}  // namespace clwhy
