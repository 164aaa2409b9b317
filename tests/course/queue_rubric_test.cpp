// Rubrics that hold a submission to the contract of a queue. Assignments 3, 4 and 8 do so in C++.
#include "tests/course/instructor.hpp"

namespace lifeguard::testing {
namespace {

class QueueRubric : public Instructor {
 protected:
  void set_contract(const std::string& lines) const {
    write("counter/rubric.toml", R"(version = 1
      title = 'T'
      files = ['mailbox.c']
      test = [{name = 'room', points = 1, scenario = 'capacity'},
              {name = 'senders', points = 2, scenario = 'producers'},
              {name = 'receivers', points = 4, scenario = 'consumers'}]
      [contract]
      queue = 'mailbox'
      )" + lines);
  }

  void hand_in_mailbox(const std::string& student, const std::string& right = "",
                       const std::string& wrong = "") const {
    std::string text = support::read_file(source_path("tests/contract/queues/mailbox.c"));
    write("class/" + student + "/mailbox.c", text.replace(text.find(right), right.size(), wrong));
  }
};

TEST_F(QueueRubric, SetsTheProducersAndTheConsumers) {
  hand_in_mailbox("ann");
  set_contract("producers = 1");
  grade_class(sharing_builds);
  expect_grade("ann", 5, "there is one producer");
  set_contract("consumers = 1");
  grade_class(sharing_builds);
  expect_grade("ann", 3, "there is one consumer");
}

TEST_F(QueueRubric, HoldsEachDeclaredCallToItsRole) {
  set_contract("calls = {blocking-push = 'mb_send', blocking-pop = 'mb_recv'}");
  hand_in_mailbox("right");
  hand_in_mailbox("never-waits", "pthread_cond_wait(&box->changed, &box->mutex);",
                  "return pthread_mutex_unlock(&box->mutex), -1;");
  hand_in_mailbox("renames", "mb_recv", "mb_take");
  grade_class();
  expect_grade("right", 7, "verified");
  expect_grade("never-waits", 4, "it should have waited");
  expect_grade("renames", 0, "must have a public mb_recv()");
}

}  // namespace
}  // namespace lifeguard::testing
