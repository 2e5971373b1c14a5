# It runs inside other people's programs, so it brings its own C++ library and exports only the loader's entry points.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(capture_layer MODULE ${sources})
target_include_directories(capture_layer PRIVATE "${PROJECT_SOURCE_DIR}/bench")
target_include_directories(capture_layer SYSTEM PRIVATE "${OpenCL_INCLUDE_DIR}")
target_compile_definitions(capture_layer PRIVATE CL_TARGET_OPENCL_VERSION=300)
target_compile_options(capture_layer PRIVATE -Wno-ignored-attributes)
compile_in_batches(capture_layer)
target_link_libraries(capture_layer PRIVATE nlohmann_json::nlohmann_json Threads::Threads)
target_link_options(capture_layer PRIVATE -static-libstdc++ LINKER:-z,nodelete LINKER:--no-undefined
                    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(capture_layer PROPERTIES PREFIX "" OUTPUT_NAME clwhy-capture LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
add_dependencies(clwhy capture_layer)
install(TARGETS capture_layer DESTINATION "${CMAKE_INSTALL_LIBDIR}/clwhy")
