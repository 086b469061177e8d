quaver_layer(simulation USES speech load)

add_executable(simulate simulate.cpp)
target_link_libraries(simulate PRIVATE quaver_simulation)

add_executable(test_server test_server.cpp)
target_link_libraries(test_server PRIVATE quaver_simulation quaver_server)

add_executable(step_times step_times.cpp)
target_link_libraries(step_times PRIVATE quaver_simulation)

add_executable(first_audio first_audio.cpp)
target_link_libraries(first_audio PRIVATE quaver::quaver)
target_compile_options(first_audio PRIVATE -O1)

# oneDNN's own CMake package would also ask for OpenCL.
find_library(ONEDNN_LIBRARY dnnl)
if(ONEDNN_LIBRARY)
  add_executable(codec_shapes EXCLUDE_FROM_ALL codec_shapes.cpp)
  target_link_libraries(codec_shapes PRIVATE quaver_speech ${ONEDNN_LIBRARY})
endif()
