include(GoogleTest)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(tests ${sources})
target_compile_options(tests PRIVATE -O0) # they spend their time in kernels
target_link_libraries(tests PRIVATE fixtures GTest::gmock GTest::gtest_main)

# PoCL 5 can fail a build when two processes compile one program into one cache. So the tests that share a
# cache take turns.
function(add_tests_sharing cache filter)
  gtest_discover_tests(tests TEST_FILTER ${filter} NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES RESOURCE_LOCK ${cache} ENVIRONMENT "POCL_CACHE_DIR=${CMAKE_BINARY_DIR}/pocl/${cache}")
endfunction()
add_tests_sharing(gpu_kernels Awkward/*_gpu)
add_tests_sharing(cpu_kernels Awkward/*_cpu)
add_tests_sharing(others -*Simulated*:Awkward/*)

# Oclgrind exits with 0 whatever it finds, so its output decides.
find_program(OCLGRIND oclgrind)
if(OCLGRIND)
  set(simulate "${OCLGRIND}" --data-races --local-mem-size 49152 "$<TARGET_FILE:tests>")
  foreach(kernels gpu cpu)
    add_test(NAME Oclgrind.${kernels}_kernels COMMAND ${simulate} --gtest_filter=Simulated/*_${kernels})
    set_tests_properties(Oclgrind.${kernels}_kernels PROPERTIES FAIL_REGULAR_EXPRESSION
                         "data race|Invalid (read|write|memory)|[Dd]ivergence detected|OCLGRIND FATAL| 0 tests from")
  endforeach()
  add_test(NAME Oclgrind.sees_a_race COMMAND ${simulate} --gtest_filter=SimulatedFault.*)
  set_tests_properties(Oclgrind.sees_a_race PROPERTIES PASS_REGULAR_EXPRESSION "data race")
else()
  message(WARNING "Without Oclgrind, no test looks for races")
endif()
