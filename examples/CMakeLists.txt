cmake_minimum_required(VERSION 3.25)
project(quaver_examples LANGUAGES C CXX)

find_package(quaver 0.1 REQUIRED)

add_executable(speak_c speak.c)
target_link_libraries(speak_c PRIVATE quaver::quaver)

add_executable(live_text live_text.c)
target_link_libraries(live_text PRIVATE quaver::quaver)

add_executable(speak_cpp speak.cpp)
target_link_libraries(speak_cpp PRIVATE quaver::quaver)
