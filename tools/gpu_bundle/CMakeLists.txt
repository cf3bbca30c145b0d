# The root of a bundle, whose libraries come built. Only the extension depends on the host's Python.
cmake_minimum_required(VERSION 3.22)
project(RefluidBundle LANGUAGES CXX)

set(REFLUID_PYTHON ON)
include(cmake/compiler.cmake)
include(cmake/libraries.cmake)

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 3 CONFIG REQUIRED)

add_library(refluid SHARED IMPORTED)
set_target_properties(refluid PROPERTIES
  IMPORTED_LOCATION ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/librefluid.so
  INTERFACE_INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR})
add_subdirectory(paddle/pybind)
