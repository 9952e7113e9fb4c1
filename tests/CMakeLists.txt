find_package(Catch2 REQUIRED)
include(Catch)
set(BOLDLOOP_DATA ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH "Real scans with known answers")
# The distribution's own, which sees the python3-* packages.
find_program(BOLDLOOP_PYTHON python3 HINTS /usr/bin REQUIRED)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit_tests ${unit_sources})
target_link_libraries(unit_tests PRIVATE
  boldloop_offline boldloop_session Catch2::Catch2 external::svm nlohmann_json::nlohmann_json)
target_compile_definitions(unit_tests PRIVATE
  BOLDLOOP_DATA="${BOLDLOOP_DATA}" BOLDLOOP_SOURCE="${PROJECT_SOURCE_DIR}")
target_compile_options(unit_tests PRIVATE -O1)
boldloop_warnings(unit_tests)
catch_discover_tests(unit_tests PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED:" TIMEOUT 300)

# One entry for each file. Those named test_real_* need the scans, and skip as a whole without.
file(GLOB system_tests CONFIGURE_DEPENDS system/test_*.py)
foreach(file ${system_tests})
  get_filename_component(name ${file} NAME_WE)
  add_test(NAME system/${name}
    COMMAND ${BOLDLOOP_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${file})
  set_tests_properties(system/${name} PROPERTIES
    ENVIRONMENT "BOLDLOOP=$<TARGET_FILE:boldloop>;BOLDLOOP_DATA=${BOLDLOOP_DATA}"
    SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in" TIMEOUT 1800 COST 100)
endforeach()

add_library(disk_faults MODULE system/disk_faults.cpp)
set_target_properties(disk_faults PROPERTIES LIBRARY_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:boldloop>)
boldloop_warnings(disk_faults)
