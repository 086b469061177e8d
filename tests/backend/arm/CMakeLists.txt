# The CPU back end and the operation suite, built for Arm on another processor. They need no library but GoogleTest,
# which is built from its source.
cmake_minimum_required(VERSION 3.25)
project(quaver_arm LANGUAGES CXX)

cmake_path(SET root NORMALIZE "${CMAKE_CURRENT_SOURCE_DIR}/../../..")
set(gtest /usr/src/googletest/googletest)
file(GLOB kernels CONFIGURE_DEPENDS ${root}/src/backend/cpu/kernels/*.cpp)
file(GLOB product CONFIGURE_DEPENDS ${root}/src/backend/cpu/*.cpp ${root}/src/program/*.cpp)
foreach(name core/disk_cache core/files core/output_file core/scratch core/system formats/number_type formats/tensor)
  list(APPEND product ${root}/src/${name}.cpp)
endforeach()
file(GLOB suite CONFIGURE_DEPENDS ${root}/tests/backend/*.cpp ${root}/tests/backend/cpu/devices.cpp)

add_executable(suite ${kernels} ${product} ${suite} ${gtest}/src/gtest-all.cc ${gtest}/src/gtest_main.cc)
set_target_properties(suite PROPERTIES CXX_STANDARD 20 UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(${product} PROPERTIES UNITY_GROUP product)
set_source_files_properties(${suite} PROPERTIES UNITY_GROUP suite)
set_source_files_properties(${kernels} PROPERTIES COMPILE_OPTIONS -O2)
target_include_directories(suite PRIVATE ${root}/include ${root}/src ${root}/tests ${gtest})
target_compile_definitions(suite PRIVATE QUAVER_PACKING_DIGEST="")
target_compile_options(suite PRIVATE -ffp-contract=off)
target_link_options(suite PRIVATE -static)
