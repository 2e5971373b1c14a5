# Fixtures written for an earlier release include headers by the paths that those had then. Each such path is
# generated below ${released_include}, and leads to today's headers.
set(released_include "${CMAKE_CURRENT_BINARY_DIR}/released_include")

function(moved old)
  list(TRANSFORM ARGN REPLACE ".+" "#include \"\\0.hpp\"\n")
  string(CONCAT lines ${ARGN})
  file(CONFIGURE OUTPUT "${released_include}/${old}.hpp"
       CONTENT "#pragma once\n#include \"measure/statistics.hpp\"\n#include \"released/settings.hpp\"\n${lines}")
endfunction()

function(moved_from old new)
  foreach(name IN LISTS ARGN)
    moved(${old}/${name} ${new}/${name})
  endforeach()
endfunction()

moved_from(harness support error files spelling)
moved_from(harness describe case element problem)
moved_from(harness run capacity control device execution session signature storage verify workspace)
moved_from(harness measure ceilings probes search statistics tuning_file)
moved(harness/timer measure/timer support/stopwatch)
moved_from(common parts comparisons effect image parameter permutation stencil)
moved(harness/fixture describe/suite)
moved(harness/settings describe/setup)
moved(harness/programs run/programs run/nvidia)
moved(harness/row measure/row)
moved(harness/runner measure/timed_run)
moved(harness/watchdog run/watchdog)
moved(peers/cuda baselines/cuda)
moved(peers/peers baselines/baselines)
