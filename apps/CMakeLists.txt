file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(quaver ${sources})
quaver_unite(quaver)
set_target_properties(quaver PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_compile_definitions(quaver PRIVATE QUAVER_VERSION="${PROJECT_VERSION}")
target_link_libraries(quaver PRIVATE quaver_speech quaver_audio quaver_book quaver_convert quaver_load quaver_server quaver_test_model CLI11::CLI11)
target_compile_options(quaver PRIVATE -O1) # it spends no time of its own, and builds much sooner
add_subdirectory(desktop)
