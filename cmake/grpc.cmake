# quaver_grpc_library(TARGET): the code that protoc makes of the service, linked with gRPC.
function(quaver_grpc_library target)
  pkg_check_modules(GRPC REQUIRED grpc++_unsecure protobuf)
  find_program(PROTOC protoc REQUIRED)
  find_program(GRPC_CPP_PLUGIN grpc_cpp_plugin REQUIRED)

  set(out "${PROJECT_BINARY_DIR}/proto")
  set(service "${PROJECT_SOURCE_DIR}/proto")
  set(health "${PROJECT_SOURCE_DIR}/src/server/grpc")
  set(generated tts.pb.cc tts.pb.h tts.grpc.pb.cc tts.grpc.pb.h health.pb.cc health.pb.h)
  list(TRANSFORM generated PREPEND "${out}/")
  file(MAKE_DIRECTORY "${out}")
  add_custom_command(
    OUTPUT ${generated}
    COMMAND "${PROTOC}" "-I${service}" "--cpp_out=${out}" "--grpc_out=${out}"
            "--plugin=protoc-gen-grpc=${GRPC_CPP_PLUGIN}" tts.proto
    COMMAND "${PROTOC}" "-I${health}" "--cpp_out=${out}" health.proto
    DEPENDS "${service}/tts.proto" "${health}/health.proto"
    VERBATIM)
  add_library(${target} STATIC ${generated})
  # What is not in the list of compile commands is not linted.
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_compile_options(${target} PRIVATE -O0 -w)
  target_include_directories(${target} SYSTEM PUBLIC "${out}" ${GRPC_INCLUDE_DIRS})

  # Loading gRPC's dozens of shared libraries would delay the start of every command, so archives are preferred.
  set(libraries grpc++_reflection ${GRPC_LIBRARIES})
  find_library(GRPC_ARCHIVE libgrpc++_unsecure.a HINTS ${GRPC_LIBRARY_DIRS})
  if(GRPC_ARCHIVE AND LINUX)
    list(APPEND libraries upb address_sorting re2 cares) # Debian's pkg-config files leave these out
    list(REMOVE_DUPLICATES libraries)
    list(REMOVE_ITEM libraries rt pthread atomic m dl)
    list(TRANSFORM libraries REPLACE "(.+)" "-l:lib\\1.a")
    list(JOIN libraries "," group)
    find_package(ZLIB REQUIRED)
    set(libraries "$<LINK_GROUP:RESCAN,${group}>" ZLIB::ZLIB)
    target_link_options(${target} INTERFACE LINKER:--gc-sections)
  endif()
  target_link_directories(${target} PUBLIC ${GRPC_LIBRARY_DIRS})
  target_link_libraries(${target} PUBLIC ${libraries})
endfunction()
