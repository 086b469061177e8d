quaver_layer(core LINKS Threads::Threads)
target_include_directories(quaver_core SYSTEM PRIVATE ${XXHASH_INCLUDE_DIRS})
# Whenever the code that makes the cache's entries changes, they are made again.
quaver_source_digest(digest core/disk_cache.* core/numbers.h formats/* program/weights.* backend/cpu/packing.*
                     backend/cpu/kernels/* text/vocabulary.*)
set_source_files_properties(core/disk_cache.cpp PROPERTIES COMPILE_DEFINITIONS QUAVER_PACKING_DIGEST="${digest}")
quaver_layer(formats USES core LINKS nlohmann_json::nlohmann_json)
# A fused multiply-add would round quantised blocks otherwise than GGML's reference code does.
target_compile_options(quaver_formats PRIVATE -ffp-contract=off)
quaver_layer(program USES formats)
quaver_layer(backend/cpu USES program LINKS PkgConfig::HIGHWAY)
if(QUAVER_HAS_CUDA)
  quaver_cuda_layer()
endif()
quaver_layer(model USES program)
quaver_layer(engine USES model)
quaver_layer(text USES formats LINKS ICU::uc ICU::i18n PkgConfig::MD4C fmt::fmt)
quaver_layer(audio USES core LINKS PkgConfig::PORTAUDIO PkgConfig::AUDIO_CODECS ${LAME_LIBRARY} ${SONIC_LIBRARY} fmt::fmt)
quaver_layer(hub USES formats LINKS CURL::libcurl OpenSSL::Crypto fmt::fmt)
quaver_layer(test_model USES model text)
quaver_layer(speech USES engine backend/cpu text audio hub)
target_compile_definitions(quaver_speech PRIVATE QUAVER_HAS_CUDA=$<BOOL:${QUAVER_HAS_CUDA}>)
if(QUAVER_HAS_CUDA)
  target_link_libraries(quaver_speech PRIVATE quaver_backend_cuda)
endif()
quaver_layer(server USES speech LINKS Boost::headers spdlog::spdlog PkgConfig::PROMETHEUS)
target_compile_definitions(quaver_server PRIVATE QUAVER_VERSION="${PROJECT_VERSION}")
quaver_layer(load USES audio text LINKS CURL::libcurl)

# These wait for the network, and build much sooner so.
foreach(layer hub server)
  target_compile_options(quaver_${layer} PRIVATE -O1)
endforeach()

# What a program that uses the public headers links.
add_library(quaver::quaver ALIAS quaver_speech)
