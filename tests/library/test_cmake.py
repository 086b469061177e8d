"""The library as other projects get it."""

import json
import os
import re
import subprocess

import numpy as np
import pytest

from installing import ROOT, assert_flat_memory, assert_said_by_the_program, run

PROGRAM_PACKAGES = ["Boost", "CLI11", "spdlog", "gRPC", "Protobuf"]


@pytest.fixture(scope="module")
def examples(prefix, tmp_path_factory):
    build = tmp_path_factory.mktemp("examples")
    strict = "-Wall -Wextra -Werror -Wno-missing-field-initializers"
    flags = [f"-DCMAKE_C_FLAGS={strict} -std=c99 -pedantic", f"-DCMAKE_CXX_FLAGS={strict}"]
    run("cmake", "-G", "Ninja", "-S", ROOT / "examples", "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}", *flags)
    run("cmake", "--build", build)
    return build


def test_the_c_example_says_what_the_program_does(examples, model):
    options = ["seed", 5, "voice", "vivian", "max_frames", 6, "ignore_eos", "true", "speed", 1.5]
    samples = np.frombuffer(run(examples / "speak_c", model, "Hello.", *options), np.float32)
    same = ["--seed", 5, "--voice", "vivian", "--max-frames", 6, "--ignore-eos", "--speed", 1.5]
    assert_said_by_the_program(samples, "Hello.", "--model", model, *same)


def test_the_examples_speak_to_the_end(examples, echo_model):
    assert len(run(examples / "speak_cpp", echo_model, "Hello there, world.")) > 24000
    assert len(run(examples / "live_text", echo_model, input=b"Hello there. And again.")) > 24000


@pytest.mark.parametrize("example", ["speak_c", "speak_cpp"])
def test_an_error_crosses_from_the_library(examples, echo_model, example):
    result = subprocess.run([examples / example, echo_model, " "], capture_output=True)
    assert (result.returncode, result.stderr) == (1, b"the text is empty\n")


@pytest.mark.slow
def test_c_streams_a_chapter_in_flat_memory(examples, echo_model):
    options = ["layout", "streaming", "live", "true"]
    assert_flat_memory(lambda text: [examples / "speak_c", echo_model, text, *options])


def test_pkg_config_finds_it(library_path, tmp_path):
    environment = os.environ | {"PKG_CONFIG_PATH": str(library_path.parent / "pkgconfig")}
    flags = run("pkg-config", "--cflags", "--libs", "quaver", env=environment).decode().split()
    run("cc", ROOT / "examples/speak.c", *flags, "-o", tmp_path / "speak")


def test_it_exports_what_the_headers_declare_and_no_more(prefix, library_path):
    headers = "".join(path.read_text() for path in prefix.glob("include/quaver/*.h"))
    declared = set(re.findall(r"^(?!typedef|constexpr|//)\S[^(\n]* \*?(\w+)\(", headers, re.MULTILINE))
    declared |= set(re.findall(r"^class (\w+) (?::.*)?{", headers, re.MULTILINE))
    symbols = run("nm", "--dynamic", "--demangle", "--defined-only", "--just-symbols", library_path).decode()
    assert {re.match(r"(?:typeinfo .*?for )?(?:quaver::)?(\w+)", line)[1] for line in symbols.splitlines()} == declared


def configure_parent(folder, source, *options):
    """A project in C alone, which builds an example against the Quaver that `source` declares."""
    (folder / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.25)
        project(parent LANGUAGES C)
        include(FetchContent)
        FetchContent_Declare(quaver {source})
        FetchContent_MakeAvailable(quaver)
        add_executable(speak "{ROOT}/examples/speak.c")
        target_link_libraries(speak PRIVATE quaver::quaver)
    """)
    absent = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in PROGRAM_PACKAGES]
    run("cmake", "-G", "Ninja", "-S", folder, "-B", folder / "build", "-DQUAVER_CUDA=OFF", *absent, *options)
    return folder / "build"


def test_a_parent_project_keeps_its_settings_and_needs_less(tmp_path):
    build = configure_parent(tmp_path, f'SOURCE_DIR "{ROOT}"', "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
    cache = (build / "CMakeCache.txt").read_text()
    assert "CMAKE_BUILD_TYPE:STRING=\n" in cache
    assert not re.search("prometheus|portaudio|pugixml|libzip|gtk|grpc\\+\\+", cache)
    commands = {unit["file"]: unit["command"] for unit in json.loads((build / "compile_commands.json").read_text())}
    assert not re.search(" -[OWf]", commands.pop(f"{ROOT}/examples/speak.c"))
    assert all(" -O3 " in command for command in commands.values())


@pytest.mark.slow
def test_fetch_content_from_a_git_url(tmp_path, echo_model):
    commit = run("git", "-C", ROOT, "rev-parse", "HEAD").decode().strip()
    unoptimised = ["-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_CXX_FLAGS_DEBUG="]  # it builds sooner
    build = configure_parent(tmp_path, f'GIT_REPOSITORY "{ROOT.as_uri()}" GIT_TAG {commit}', *unoptimised)
    run("cmake", "--build", build, "--parallel", 2)
    assert len(run(build / "speak", echo_model, "Hello there, world.", "layout", "streaming")) > 24000
