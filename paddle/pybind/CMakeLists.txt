file(GLOB sources CONFIGURE_DEPENDS *.cc)
pybind11_add_module(_core NO_EXTRAS ${sources})
target_link_libraries(_core PRIVATE refluid_whole)

# Export the module's entry point alone, so that nothing clashes with other extensions.
target_link_options(_core PRIVATE -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

if(SKBUILD)
  install(TARGETS _core DESTINATION paddle/fluid)
elseif(NOT REFLUID_SANITIZE)
  # A checkout is used in place, with python/ on the import path.
  set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY
                                         ${PROJECT_SOURCE_DIR}/python/paddle/fluid)
endif()
