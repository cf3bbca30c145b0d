# Sets REFLUID_HAS_CUDA if the toolkit, cuDNN and NCCL are all found.
find_package(CUDAToolkit 13 QUIET)
if(CUDAToolkit_FOUND)
  find_path(CUDNN_INCLUDE_DIR cudnn.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
  find_path(NCCL_INCLUDE_DIR nccl.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
  # The pip packages have only the versioned names.
  find_library(CUDNN_LIBRARY NAMES cudnn libcudnn.so.9 HINTS ${CUDAToolkit_LIBRARY_DIR})
  find_library(NCCL_LIBRARY NAMES nccl libnccl.so.2 HINTS ${CUDAToolkit_LIBRARY_DIR})
endif()

foreach(needed CUDAToolkit_NVCC_EXECUTABLE CUDAToolkit_FOUND CUDNN_INCLUDE_DIR CUDNN_LIBRARY
               NCCL_INCLUDE_DIR NCCL_LIBRARY)
  if(NOT ${needed})
    message(STATUS "No CUDA back end: it needs CUDA 13, cuDNN 9 and NCCL, and ${needed} is not set")
    return()
  endif()
endforeach()

set(REFLUID_HAS_CUDA ON)
set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE} CACHE FILEPATH "")
if(SKBUILD)
  # Code for one GPU runs on the later ones of its major version, and the driver compiles the last
  # entry for those that are newer still.
  set(architectures 75-real 80-real 90-real 100-real 110-real 120)
else()
  set(architectures 90-real)
endif()
set(CMAKE_CUDA_ARCHITECTURES ${architectures} CACHE STRING "The GPUs to compile for")
set(CMAKE_CUDA_COMPILER_LAUNCHER ${CMAKE_CXX_COMPILER_LAUNCHER})
