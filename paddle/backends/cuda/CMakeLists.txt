# The CUDA back end is built twice from the same sources: for GPUs, and for the simulator.
enable_language(CUDA)
set(CMAKE_CUDA_STANDARD 20)
# CMake before 3.25.2 does not know this option.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)

file(GLOB shared_sources CONFIGURE_DEPENDS runtime/*.cc kernels/*.cc)
file(GLOB device_sources CONFIGURE_DEPENDS kernels/*.cu)
file(GLOB gpu_sources CONFIGURE_DEPENDS kernels/gpu/*.cc kernels/gpu/*.cu)
file(GLOB simulator_sources CONFIGURE_DEPENDS simulator/*.cc)

# Generated kernels include these headers, so the library carries their text.
file(GLOB portable_headers CONFIGURE_DEPENDS kernels/portable/*.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${portable_headers})
set(entries "")
foreach(header IN LISTS portable_headers)
  file(READ ${header} text)
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${header})
  string(APPEND entries "{\"${name}\", R\"header(${text})header\"},\n")
endforeach()
file(CONFIGURE OUTPUT portable_headers.inc CONTENT "@entries@" @ONLY)

add_library(cuda_shared OBJECT ${shared_sources})
target_include_directories(cuda_shared PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(cuda_shared SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS}
                                                     ${CUDNN_INCLUDE_DIR} ${NCCL_INCLUDE_DIR})
target_link_libraries(cuda_shared PUBLIC refluid CUDA::nvrtc ${CMAKE_DL_LIBS})
target_link_options(cuda_shared INTERFACE LINKER:--no-undefined)

add_library(refluid_cuda MODULE ${device_sources} ${gpu_sources})
target_compile_options(refluid_cuda PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)
target_link_libraries(refluid_cuda PRIVATE cuda_shared CUDA::cudart CUDA::cublasLt ${CUDNN_LIBRARY}
                                           ${NCCL_LIBRARY})
# NVIDIA's libraries come from its pip packages, or else from where the build found them.
set(pip $ORIGIN/../../nvidia)
set_target_properties(refluid_cuda PROPERTIES
  CUDA_RUNTIME_LIBRARY Shared
  INSTALL_RPATH "${pip}/cu${CUDAToolkit_VERSION_MAJOR}/lib;${pip}/cudnn/lib;${pip}/nccl/lib"
  INSTALL_RPATH_USE_LINK_PATH ON)
ship_library(refluid_cuda ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

if(SKBUILD)
  # CUB is compiled in, and the toolkit has its licence only at the top of each header.
  find_file(CUB_HEADER cub/device/device_radix_sort.cuh HINTS ${CUDAToolkit_INCLUDE_DIRS}
            PATH_SUFFIXES cccl REQUIRED)
  file(READ ${CUB_HEADER} text)
  string(FIND "${text}" "//! @file" length)
  string(SUBSTRING "${text}" 0 ${length} licence)
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/cub "${licence}")
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/cub DESTINATION ${SKBUILD_METADATA_DIR}/licenses)
else()
  # The simulator is a test aid, which wheels leave out.
  # A source has one language in a folder, so the host's compiler gets the .cu files by inclusion.
  foreach(source IN LISTS device_sources)
    cmake_path(GET source STEM stem)
    file(CONFIGURE OUTPUT simulated/${stem}.cc CONTENT "#include \"${source}\"\n")
    list(APPEND simulator_sources ${CMAKE_CURRENT_BINARY_DIR}/simulated/${stem}.cc)
  endforeach()
  add_library(refluid_simulated MODULE ${simulator_sources})
  target_compile_definitions(refluid_simulated PRIVATE
                             REFLUID_HOST_COMPILER="${CMAKE_CXX_COMPILER}")
  target_link_libraries(refluid_simulated PRIVATE cuda_shared)
  set_target_properties(refluid_simulated PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  ship_library(refluid_simulated ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()
