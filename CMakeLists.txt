cmake_minimum_required(VERSION 3.22)
project(Refluid LANGUAGES CXX)

option(REFLUID_PYTHON "Build the Python extension" OFF)
option(REFLUID_TESTS "Build the C++ tests" OFF)
option(REFLUID_CUDA "Build the CUDA back end and its simulator, if the toolkit is found" ON)
option(REFLUID_PRECOMPILE "Precompile the standard headers, for a build that ccache cannot help"
       $ENV{REFLUID_PRECOMPILE})
option(REFLUID_NGRAPH "Build the nGraph engine, if OpenVINO is found" ON)
set(REFLUID_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/compiler.cmake)
include(cmake/dependencies.cmake)
include(cmake/libraries.cmake)
if(REFLUID_CUDA AND NOT REFLUID_SANITIZE)
  include(cmake/cuda.cmake)
endif()

add_subdirectory(paddle)

if(REFLUID_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
  add_subdirectory(tests/fuzz)
endif()
