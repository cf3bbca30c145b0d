file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(refluid_tests ${sources})
target_link_libraries(refluid_tests PRIVATE refluid GTest::gmock_main)
add_test(NAME refluid_tests COMMAND refluid_tests)
