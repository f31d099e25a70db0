find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB test_sources CONFIGURE_DEPENDS */*_test.cc)
add_executable(unit_tests ${test_sources})
target_include_directories(unit_tests PRIVATE .)
# GoogleTest's assertions are if-else statements.
target_compile_options(unit_tests PRIVATE -Wno-dangling-else)
target_link_libraries(unit_tests PRIVATE bitassay bitassay_internal GTest::gmock_main)
gtest_discover_tests(unit_tests DISCOVERY_MODE PRE_TEST)

# Debian's name for it, which runs on the Python that has Debian's NumPy.
find_program(PYTEST NAMES pytest-3 pytest REQUIRED)
add_test(NAME command_line COMMAND ${PYTEST} -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/cli)
set_tests_properties(command_line PROPERTIES COST 1000 ENVIRONMENT
  "BITASSAY=$<TARGET_FILE:bitassay_command>;PYTHONDONTWRITEBYTECODE=1")

# Without the fuzzer it is only compiled, so that it cannot fall behind.
if(BITASSAY_FUZZ)
  add_executable(fuzz_readers fuzz/fuzz_readers.cc)
  target_link_options(fuzz_readers PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzz_readers OBJECT fuzz/fuzz_readers.cc)
endif()
target_include_directories(fuzz_readers PRIVATE .)
target_link_libraries(fuzz_readers PRIVATE bitassay bitassay_internal)
