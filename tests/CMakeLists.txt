find_package(GTest REQUIRED)
include(GoogleTest)

# quaver_test(FOLDER library...): one test program from the files of tests/FOLDER.
function(quaver_test folder)
  string(REPLACE "/" "_" target "test_${folder}")
  file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.cpp")
  add_executable(${target} ${sources})
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
  target_compile_definitions(${target} PRIVATE QUAVER_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
  target_compile_options(${target} PRIVATE -O0)
  target_link_libraries(${target} PRIVATE ${ARGN} GTest::gmock GTest::gtest_main)
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST PROPERTIES ENVIRONMENT QUAVER_CACHE_DIR=off)
endfunction()

quaver_test(core quaver_core)
quaver_test(formats quaver_formats)
quaver_test(program quaver_program)
# The operation suite is built once, and runs on the devices of backend/cpu and of cuda.
file(GLOB suite CONFIGURE_DEPENDS backend/*.cpp)
add_library(backend_suite OBJECT ${suite})
target_include_directories(backend_suite PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_options(backend_suite PRIVATE -O1)
target_link_libraries(backend_suite PUBLIC quaver_program GTest::gtest)
add_subdirectory(cuda)

quaver_test(backend/cpu backend_suite quaver_backend_cpu)
# Emulation needs optimising, but not the unrolling that would take over a minute to compile.
set_source_files_properties(backend/cpu/emulated_avx512.cpp backend/cpu/emulated_avx_vnni.cpp
                            backend/cpu/emulated_four_lanes.cpp PROPERTIES COMPILE_OPTIONS -Og)
find_program(ARM_COMPILER aarch64-linux-gnu-g++)
find_program(ARM_EMULATOR qemu-aarch64)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND ARM_COMPILER AND ARM_EMULATOR)
  include(ExternalProject)
  ExternalProject_Add(arm_suite SOURCE_DIR "${CMAKE_CURRENT_SOURCE_DIR}/backend/arm" BINARY_DIR arm BUILD_ALWAYS ON
                      CMAKE_ARGS -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_CXX_COMPILER=${ARM_COMPILER} INSTALL_COMMAND "")
  # The whole suite takes minutes. A Cortex-A72 faults on the dot product.
  set(cases AnyNumber AnyType Saturate NotFinite Activate BearsScores ANetwork)
  list(TRANSFORM cases REPLACE ".+" "*\\0*/neon")
  list(JOIN cases : filter)
  add_test(Arm.Neon ${ARM_EMULATOR} -cpu cortex-a76 arm/suite --gtest_filter=${filter})
  add_test(Arm.WithoutDotProduct ${ARM_EMULATOR} -cpu cortex-a72 arm/suite --gtest_filter=*ANetwork*)
  set_tests_properties(Arm.Neon Arm.WithoutDotProduct PROPERTIES FAIL_REGULAR_EXPRESSION "Running 0 tests")
else()
  message(STATUS "The Arm kernels are not emulated: that needs x86-64, aarch64-linux-gnu-g++ and qemu-aarch64")
endif()
quaver_test(model quaver_test_model)
quaver_test(engine quaver_simulation)
quaver_test(text quaver_text)
quaver_test(audio quaver_audio)
quaver_test(hub quaver_hub)
quaver_test(test_model quaver_test_model)
quaver_test(speech quaver_simulation quaver_test_model)
quaver_test(load quaver_load)

# For tools/check_quantisation.py, which no test runs because it downloads models.
add_library(check_quantisation MODULE ../tools/check_quantisation.cpp)
target_link_libraries(check_quantisation PRIVATE quaver_model quaver_backend_cpu)
