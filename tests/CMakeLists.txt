include(GoogleTest)

# add_unit_tests(NAME SOURCES LIBRARY...)
function(add_unit_tests name sources)
  add_executable(${name} ${sources})
  compile_by_folder(${name})
  target_include_directories(${name} PRIVATE .)
  # GoogleTest's assertions are if-else statements, and slow to optimise.
  target_compile_options(${name} PRIVATE -Wno-dangling-else -O1)
  target_link_libraries(${name} PRIVATE ${ARGN} GTest::gmock_main)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST)
endfunction()

# The kernels and the readers are tested apart, so that a sanitizer can check them without building the rest.
file(GLOB core_sources CONFIGURE_DEPENDS bits/*_test.cc input/*_test.cc kernels/*_test.cc)
add_unit_tests(core_tests "${core_sources}" bitassay_core bitassay_input bitassay_input_uses PkgConfig::Fftw)

file(GLOB other_sources CONFIGURE_DEPENDS */*_test.cc)
list(REMOVE_ITEM other_sources ${core_sources})
add_unit_tests(unit_tests "${other_sources}" bitassay bitassay_internal)

# A test for each file, so that they share the cores.
file(GLOB python_tests CONFIGURE_DEPENDS cli/test_*.py)
if(BITASSAY_PYTHON)
  file(GLOB python_tests CONFIGURE_DEPENDS cli/test_*.py python/test_*.py)
endif()
set(environment BITASSAY=$<TARGET_FILE:bitassay_command> PYTHONPATH=${PROJECT_BINARY_DIR}/python
  PYTHONDONTWRITEBYTECODE=1 BITASSAY_SANITIZE=${BITASSAY_SANITIZE})
foreach(path IN LISTS python_tests)
  cmake_path(GET path STEM name)
  add_test(NAME ${name} COMMAND ${PYTEST} -q -p no:cacheprovider ${path})
  set_tests_properties(${name} PROPERTIES COST 1000 ENVIRONMENT "${environment}")
endforeach()

# Without the fuzzer they are only compiled, so that they cannot fall behind.
foreach(name fuzz_readers fuzz_loaders)
  if(BITASSAY_FUZZ)
    add_executable(${name} fuzz/${name}.cc)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name} OBJECT fuzz/${name}.cc)
  endif()
  target_include_directories(${name} PRIVATE .)
  target_link_libraries(${name} PRIVATE bitassay bitassay_internal)
endforeach()
