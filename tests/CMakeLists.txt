find_package(Catch2 REQUIRED)
find_package(rapidcheck REQUIRED)
include(Catch)
set(BOLDLOOP_DATA ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH "Real scans with known answers")
# The distribution's own, which sees the python3-* packages.
find_program(BOLDLOOP_PYTHON python3 HINTS /usr/bin REQUIRED)

# The fuzzer needs a sanitizer's build. The unit tests feed the same parsers in any build.
add_library(fuzz_parsers STATIC fuzz/parsers.cpp fuzz/samples.cpp)
target_link_libraries(fuzz_parsers PUBLIC boldloop_session PRIVATE ZLIB::ZLIB)
target_include_directories(fuzz_parsers PUBLIC fuzz)
boldloop_own_code(fuzz_parsers)
add_library(fuzz_entry OBJECT fuzz/entry.cpp)
target_link_libraries(fuzz_entry PUBLIC fuzz_parsers)
boldloop_own_code(fuzz_entry)
if(BOLDLOOP_SANITIZE MATCHES address)
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE fuzz_entry)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit_tests ${unit_sources})
target_link_libraries(unit_tests PRIVATE
  fuzz_parsers rapidcheck Catch2::Catch2 external::svm nlohmann_json::nlohmann_json)
target_compile_definitions(unit_tests PRIVATE
  BOLDLOOP_DATA="${BOLDLOOP_DATA}" BOLDLOOP_SOURCE="${PROJECT_SOURCE_DIR}")
if(NOT BOLDLOOP_SANITIZE)
  target_compile_options(unit_tests PRIVATE -O1)
endif()
boldloop_own_code(unit_tests)
catch_discover_tests(unit_tests PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED:" TIMEOUT 300)

# One entry for each file. Those named test_real_* need the scans, and skip as a whole without.
file(GLOB system_tests CONFIGURE_DEPENDS system/test_*.py)
foreach(file ${system_tests})
  get_filename_component(name ${file} NAME_WE)
  add_test(NAME system/${name}
    COMMAND ${BOLDLOOP_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${file})
  set_tests_properties(system/${name} PROPERTIES
    ENVIRONMENT "BOLDLOOP=$<TARGET_FILE:boldloop>;BOLDLOOP_DATA=${BOLDLOOP_DATA};BOLDLOOP_SANITIZE=${BOLDLOOP_SANITIZE}"
    SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in" TIMEOUT 1800 COST 100)
endforeach()

add_executable(marking_display system/marking_display.cpp)
target_link_libraries(marking_display PRIVATE boldloop::client)
boldloop_own_code(marking_display)

add_library(faults MODULE system/faults.cpp)
set_target_properties(faults PROPERTIES LIBRARY_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:boldloop>)
boldloop_own_code(faults)
# Programs without a sanitizer load it too.
set_target_properties(faults PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
target_compile_options(faults PRIVATE -fno-sanitize=all)
target_link_options(faults PRIVATE -fno-sanitize=all)
