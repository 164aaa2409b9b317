find_package(rapidcheck REQUIRED)

lifeguard_add_gtest(queues_test LABEL property SOURCES queues_test.cpp
                    LIBRARIES lifeguard::queues rapidcheck)
set_tests_properties(queues_test PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")

foreach(scenario blocking-handover blocking-close-consumers blocking-close-producers
        blocking-timeouts ring-producers ring-laps deque-thieves)
  lifeguard_add_model_test(queues_${scenario} REQUIRE_VERIFIED OPTIONS --arg ${scenario}
    SOURCES "${PROJECT_SOURCE_DIR}/models/queues/scenarios.cpp"
    LIBRARIES lifeguard::queues FLAGS "-I${PROJECT_SOURCE_DIR}")
endforeach()
