pkg_check_modules(grpc REQUIRED IMPORTED_TARGET grpc++)

set(proto ${CMAKE_CURRENT_BINARY_DIR}/protocol.pb)
add_custom_command(
  OUTPUT ${proto}.cc ${proto}.h
  COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR} --cpp_out ${PROJECT_BINARY_DIR}
          ${CMAKE_CURRENT_SOURCE_DIR}/protocol.proto
  DEPENDS protocol.proto)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(refluid_parameter_server MODULE ${sources} ${proto}.cc)
target_include_directories(refluid_parameter_server SYSTEM PRIVATE ${PROJECT_BINARY_DIR})
target_link_libraries(refluid_parameter_server PRIVATE refluid protobuf::libprotobuf PkgConfig::glog
                                                       PkgConfig::grpc Threads::Threads)
ship_library(refluid_parameter_server ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
