set(sanitizers -fsanitize=address,alignment -fno-sanitize-recover=all)

add_library(sanitized_cuda_backend STATIC ${QUAVER_CUDA_HOST_SOURCES} ${QUAVER_CUDA_KERNEL_SOURCES})
quaver_unite(sanitized_cuda_backend)
quaver_use_cuda_shim(sanitized_cuda_backend)
target_compile_options(sanitized_cuda_backend PRIVATE -O1 -g1 ${sanitizers})
target_link_options(sanitized_cuda_backend INTERFACE ${sanitizers})

# What holds on the shim and on a GPU alike.
add_library(cuda_suite OBJECT backend_test.cpp cases.cpp main.cpp model_test.cpp)
quaver_unite(cuda_suite)
target_include_directories(cuda_suite PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(cuda_suite PUBLIC backend_suite quaver_backend_cpu quaver_engine quaver_test_model GTest::gmock)
target_compile_options(cuda_suite PRIVATE -O0)
set(suites cuda_suite backend_suite)

add_executable(test_cuda shim_test.cpp)
target_compile_options(test_cuda PRIVATE -O1 -g1 ${sanitizers})
target_link_libraries(test_cuda PRIVATE ${suites} sanitized_cuda_backend cuda_shim)
target_link_options(test_cuda PRIVATE -no-pie) # newer kernels may load a PIE where GCC 12's sanitizer keeps its heap
gtest_discover_tests(test_cuda DISCOVERY_MODE PRE_TEST)

if(QUAVER_HAS_CUDA)
  add_executable(test_gpu)
  target_link_libraries(test_gpu PRIVATE ${suites} quaver_backend_cuda)
endif()
if(QUAVER_HAS_NVCC)
  add_test(NAME test_gpu COMMAND test_gpu)
  set_tests_properties(test_gpu PROPERTIES SKIP_RETURN_CODE 77)
endif()
