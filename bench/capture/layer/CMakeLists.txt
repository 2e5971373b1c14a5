# It runs inside other people's programs, so it brings its own C++ library and exports only the loader's entry points.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
# --try compares results inside the program, as experiments do.
set(shared_sources capture/formula.cpp describe/element.cpp run/scales.cpp run/value_differences.cpp)
list(TRANSFORM shared_sources PREPEND "${PROJECT_SOURCE_DIR}/bench/")
add_library(capture_layer MODULE ${sources} ${shared_sources})
target_include_directories(capture_layer PRIVATE "${PROJECT_SOURCE_DIR}/bench")
target_include_directories(capture_layer SYSTEM PRIVATE "${OpenCL_INCLUDE_DIR}")
target_compile_definitions(capture_layer PRIVATE CL_TARGET_OPENCL_VERSION=300)
target_compile_options(capture_layer PRIVATE -Wno-ignored-attributes)
compile_in_batches(capture_layer)
set_target_properties(capture_layer PROPERTIES UNITY_BUILD_BATCH_SIZE 0) # each batch would compile the JSON library again
target_link_libraries(capture_layer PRIVATE nlohmann_json::nlohmann_json Threads::Threads)
target_link_options(capture_layer PRIVATE -static-libstdc++ LINKER:-z,nodelete LINKER:--no-undefined
                    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(capture_layer PROPERTIES PREFIX "" OUTPUT_NAME clwhy-capture LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
add_dependencies(clwhy capture_layer)
install(TARGETS capture_layer DESTINATION "${CMAKE_INSTALL_LIBDIR}/clwhy")
