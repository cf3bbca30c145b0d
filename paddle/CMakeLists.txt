# A layer includes only the layers before it.
set(layers base tensor program graph operators passes backends/cpu executor inference)
list(TRANSFORM layers APPEND /*.cc OUTPUT_VARIABLE patterns)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
list(FILTER sources EXCLUDE REGEX /paddle/inference/api/[^/]*$)

set(proto ${CMAKE_CURRENT_BINARY_DIR}/program/framework.pb)
add_custom_command(
  OUTPUT ${proto}.cc ${proto}.h
  COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR} --cpp_out ${PROJECT_BINARY_DIR}
          ${CMAKE_CURRENT_SOURCE_DIR}/program/framework.proto
  DEPENDS program/framework.proto)

add_library(refluid SHARED ${sources} ${proto}.cc)
target_include_directories(refluid PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(refluid SYSTEM PRIVATE ${PROJECT_BINARY_DIR})
target_link_libraries(refluid PRIVATE Eigen3::Eigen protobuf::libprotobuf PkgConfig::gflags
                                      PkgConfig::glog PkgConfig::highway Threads::Threads
                                      ${utf8proc_LINK_LIBRARIES} ${CMAKE_DL_LIBS})

if(REFLUID_PRECOMPILE)
  target_precompile_headers(refluid PUBLIC
                            $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cmake/standard_headers.h>)
endif()

list(TRANSFORM layers APPEND /*.h OUTPUT_VARIABLE patterns)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${patterns})
file(CONFIGURE OUTPUT stamped_sources CONTENT "@sources@;@headers@" @ONLY)
set(exports ${CMAKE_CURRENT_BINARY_DIR}/exports.map)
set(stamp ${PROJECT_SOURCE_DIR}/cmake/stamp_exports.cmake)
add_custom_command(
  OUTPUT ${exports}
  COMMAND ${CMAKE_COMMAND} -DSOURCES=stamped_sources -DOUTPUT=${exports} -P ${stamp}
  DEPENDS ${stamp} stamped_sources ${sources} ${headers})
target_sources(refluid PRIVATE ${exports})
ship_library(refluid ${exports})

add_subdirectory(distributed/collective)
add_subdirectory(distributed/parameter_server)
add_subdirectory(inference/api)

if(REFLUID_NGRAPH)
  add_subdirectory(backends/ngraph)
endif()

if(REFLUID_HAS_CUDA)
  add_subdirectory(backends/cuda)
endif()

if(REFLUID_PYTHON)
  add_subdirectory(pybind)
endif()
