find_library(GLOO_LIBRARY gloo REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(refluid_collective MODULE ${sources})
target_link_libraries(refluid_collective PRIVATE refluid ${GLOO_LIBRARY} Threads::Threads)
ship_library(refluid_collective ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
