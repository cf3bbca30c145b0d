file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(paddle_inference SHARED ${sources})
target_link_libraries(paddle_inference PRIVATE refluid)
target_include_directories(paddle_inference INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
ship_library(paddle_inference ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# A wheel's package is a prefix like any other, except that its libraries are beside the extension.
if(SKBUILD)
  set(tree paddle)
  set(libraries fluid)
else()
  set(tree .)
  set(libraries lib)
endif()

file(STRINGS ${PROJECT_SOURCE_DIR}/pyproject.toml version REGEX "^version = ")
string(REGEX MATCH "[0-9.]+" version "${version}")

# A program that has its own static copy of one of these must not export it. The shared one, which
# Refluid loads, would register its flags and messages there a second time, and abort.
set(own_copies --exclude-libs,libgflags.a:libgflags_nothreads.a:libglog.a:libprotobuf.a)

# Both files find the tree from their own place in it, so it can be moved.
include(CMakePackageConfigHelpers)
configure_package_config_file(RefluidConfig.cmake.in RefluidConfig.cmake
                              INSTALL_DESTINATION lib/cmake/Refluid)
write_basic_package_version_file(RefluidConfigVersion.cmake VERSION ${version}
                                 COMPATIBILITY SameMinorVersion)
configure_file(paddle_inference.pc.in paddle_inference.pc @ONLY)

install(FILES paddle_inference_api.h DESTINATION ${tree}/include)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/RefluidConfig.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/RefluidConfigVersion.cmake
        DESTINATION ${tree}/lib/cmake/Refluid)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/paddle_inference.pc DESTINATION ${tree}/lib/pkgconfig)
