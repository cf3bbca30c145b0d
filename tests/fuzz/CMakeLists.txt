# The fuzz targets, with a seeded mutator in the place of libFuzzer. tools/fuzz builds the real ones.
add_library(seeded_fuzzer OBJECT seeded/main.cc)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_executable(fuzz_${name} ${source})
  target_link_libraries(fuzz_${name} PRIVATE refluid seeded_fuzzer)
endforeach()

target_sources(fuzz_messages PRIVATE
               "$<FILTER:$<TARGET_OBJECTS:refluid_parameter_server>,EXCLUDE,transport>")
add_dependencies(fuzz_messages refluid_parameter_server)
target_include_directories(fuzz_messages SYSTEM PRIVATE ${PROJECT_BINARY_DIR})
target_link_libraries(fuzz_messages PRIVATE protobuf::libprotobuf PkgConfig::glog Threads::Threads)
