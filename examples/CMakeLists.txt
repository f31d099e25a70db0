add_executable(test_an_engine test_an_engine.cc)
target_link_libraries(test_an_engine PRIVATE bitassay::bitassay)
add_test(NAME example_test_an_engine COMMAND test_an_engine)

find_package(GTest REQUIRED)
add_executable(engine_test engine_test.cc)
target_link_libraries(engine_test PRIVATE bitassay::bitassay GTest::gtest_main)
add_test(NAME example_engine_test COMMAND engine_test)

# The command-line tests build these as a user would. Here they get the warnings and the linters.
add_library(example_plugins OBJECT plugins/lag_test.c plugins/weyl_generator.c)
target_include_directories(example_plugins PRIVATE ../include)
