# The module quaver._native. The layers are linked in, so a wheel needs no libquaver.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind 3 CONFIG REQUIRED)

nanobind_add_module(_native STABLE_ABI NB_SUPPRESS_WARNINGS PROTECT_STACK native/module.cpp)
target_link_libraries(_native PRIVATE quaver_c_api)
target_compile_definitions(_native PRIVATE QUAVER_VERSION="${PROJECT_VERSION}")
if(NOT APPLE)
  target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)
endif()
# nanobind's own library is not ours to lint or to warn about. Its name depends on the options above.
get_directory_property(library BUILDSYSTEM_TARGETS)
list(REMOVE_ITEM library _native)
set_target_properties(${library} PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(${library} PRIVATE -w -O1)

install(TARGETS _native DESTINATION quaver COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY quaver DESTINATION . COMPONENT python EXCLUDE_FROM_ALL PATTERN __pycache__ EXCLUDE)
