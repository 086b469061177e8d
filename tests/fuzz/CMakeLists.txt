# The driver, and each folder's targets. A build without libFuzzer only lists them for clang-tidy.
foreach(folder driver parsers server)
  file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.cpp")
  add_library(fuzz_${folder}_objects OBJECT EXCLUDE_FROM_ALL ${sources})
  quaver_unite(fuzz_${folder}_objects)
  target_include_directories(fuzz_${folder}_objects PRIVATE .. "${PROJECT_SOURCE_DIR}/src")
  target_link_libraries(fuzz_${folder}_objects PUBLIC quaver_text)
endforeach()
target_compile_definitions(fuzz_parsers_objects PRIVATE QUAVER_TESTS_DIR="${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(fuzz_server_objects PUBLIC quaver_server quaver_simulation quaver_test_model)

if(QUAVER_SANITIZE MATCHES address AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  # This one file of its layer, so that the parsers are built without the engine.
  add_executable(fuzz_parsers EXCLUDE_FROM_ALL "${PROJECT_SOURCE_DIR}/src/speech/voices/voice_file.cpp")
  target_include_directories(fuzz_parsers PRIVATE "${PROJECT_SOURCE_DIR}/src")
  add_executable(fuzz_server EXCLUDE_FROM_ALL)
  foreach(program fuzz_parsers fuzz_server)
    target_link_libraries(${program} PRIVATE ${program}_objects fuzz_driver_objects -fsanitize=fuzzer)
  endforeach()
  # The targets too, as the linker may take their copy of a template.
  foreach(guided quaver_formats quaver_text quaver_server fuzz_parsers fuzz_parsers_objects fuzz_server_objects)
    # The depth of the stack and the cache of the vptr check vary with addresses, and would make a seeded run vary.
    target_compile_options(${guided} PRIVATE -fsanitize=fuzzer-no-link -fno-sanitize-coverage=stack-depth
                                             -fno-sanitize=vptr)
  endforeach()
endif()
