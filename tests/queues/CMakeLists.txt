find_package(rapidcheck REQUIRED)

lifeguard_add_gtest(queues_test LABEL property SOURCES queues_test.cpp
                    LIBRARIES lifeguard::queues rapidcheck)
set_tests_properties(queues_test PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")
