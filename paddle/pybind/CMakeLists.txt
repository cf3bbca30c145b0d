file(GLOB sources CONFIGURE_DEPENDS *.cc)
pybind11_add_module(_core NO_EXTRAS ${sources})
target_link_libraries(_core PRIVATE refluid)
ship_library(_core ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
