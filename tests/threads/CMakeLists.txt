# The tests of streams again, under ThreadSanitizer. Only the folders in which threads meet are built a second time,
# and the linker takes the rest from their layers.
set(src "${PROJECT_SOURCE_DIR}/src")
file(GLOB watched CONFIGURE_DEPENDS "${src}/engine/*.cpp" "${src}/speech/*.cpp")
file(GLOB tests CONFIGURE_DEPENDS ../speech/*.cpp)
add_library(watched_layers OBJECT ${watched})
add_executable(test_threads ${tests})
foreach(target watched_layers test_threads)
  quaver_unite(${target})
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF) # or they would be linted twice
  target_compile_options(${target} PRIVATE -O0 -g1 -fsanitize=thread)
  target_link_libraries(${target} PRIVATE quaver_simulation quaver_test_model)
endforeach()
target_compile_definitions(watched_layers PRIVATE QUAVER_HAS_CUDA=0)
target_compile_definitions(test_threads PRIVATE QUAVER_TESTS_DIR="${PROJECT_SOURCE_DIR}/tests")
target_include_directories(test_threads PRIVATE ..)
target_link_libraries(test_threads PRIVATE watched_layers GTest::gmock GTest::gtest_main -fsanitize=thread -no-pie)

# In these the back end has no threads of its own.
set(cases Sameness.C* Stopping.*Cancel* Stopping.StreamsOutlive* Waiting.* Failing.* LiveText.APause*
          LiveText.OneThread* Cloning.ASynthesizer* Casting.*)
list(JOIN cases : filter)
add_test(NAME Threads.DoNotRace COMMAND test_threads --gtest_filter=${filter})
set_tests_properties(Threads.DoNotRace PROPERTIES ENVIRONMENT "QUAVER_CACHE_DIR=off;TSAN_OPTIONS=halt_on_error=1"
                     FAIL_REGULAR_EXPRESSION "Running 0 tests")
