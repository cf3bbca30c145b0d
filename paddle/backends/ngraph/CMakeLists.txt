# The openvino package of PyPI holds the C++ headers and libraries. Its Python side is never used.
find_package(OpenVINO 2026.5 QUIET COMPONENTS Runtime HINTS ${Python_SITELIB}/openvino/cmake)
if(NOT OpenVINO_FOUND)
  message(STATUS "No nGraph engine: it needs OpenVINO. See docs/reference/ngraph.md")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(refluid_ngraph MODULE ${sources})
target_link_libraries(refluid_ngraph PRIVATE refluid openvino::runtime)
ship_library(refluid_ngraph ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
if(SKBUILD)
  set_property(TARGET refluid_ngraph APPEND PROPERTY INSTALL_RPATH $ORIGIN/../../openvino/libs)
else()
  set_property(TARGET refluid_ngraph APPEND PROPERTY INSTALL_RPATH
                                                     $<TARGET_FILE_DIR:openvino::runtime>)
endif()
