# The plugin must be built against the very LLVM that Oclgrind links.
find_library(OCLGRIND_LIBRARY oclgrind)
find_path(OCLGRIND_INCLUDE_DIR oclgrind/Plugin.h)
if(OCLGRIND_LIBRARY AND OCLGRIND_INCLUDE_DIR)
  execute_process(COMMAND ldd "${OCLGRIND_LIBRARY}" OUTPUT_VARIABLE linked)
  if(linked MATCHES "libLLVM[-.so]+([0-9]+)[^ ]* => ([^ ]+)")
    set(llvm_library "${CMAKE_MATCH_2}")
    find_path(OCLGRIND_LLVM_INCLUDE_DIR llvm/IR/Instruction.h PATHS "/usr/lib/llvm-${CMAKE_MATCH_1}/include"
              NO_DEFAULT_PATH)
  endif()
endif()
if(NOT llvm_library OR NOT OCLGRIND_LLVM_INCLUDE_DIR)
  message(STATUS "Without the headers of Oclgrind and of its LLVM, --explain is left out")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(counters MODULE ${sources} "${PROJECT_SOURCE_DIR}/bench/diagnose/request_cost.cpp")
target_include_directories(counters PRIVATE "${PROJECT_SOURCE_DIR}/bench")
target_include_directories(counters SYSTEM PRIVATE "${OCLGRIND_INCLUDE_DIR}" "${OCLGRIND_LLVM_INCLUDE_DIR}")
target_compile_options(counters PRIVATE -fno-rtti) # as Oclgrind is built
compile_in_batches(counters)
set_target_properties(counters PROPERTIES UNITY_BUILD_BATCH_SIZE 0) # LLVM's headers take longer than all of its code
target_link_libraries(counters PRIVATE "${OCLGRIND_LIBRARY}" "${llvm_library}")
# The compiler loads it by this name, since its options cannot hold a path with spaces.
target_link_options(counters PRIVATE LINKER:-soname,clwhy-counters.so)
set_target_properties(counters PROPERTIES PREFIX clwhy- LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
add_dependencies(clwhy counters)
install(TARGETS counters DESTINATION "${CMAKE_INSTALL_LIBDIR}/clwhy")
