// Snapshots of the program's memory.
#include "checker/machine/world.hpp"

#include <gtest/gtest.h>

namespace lifeguard::checker {
namespace {

class Memory : public ::testing::Test {
 protected:
  Span first(std::size_t count) const {
    return {address_of(words.data()), address_of(words.data() + count)};
  }

  alignas(64) std::array<std::uint64_t, 100> words{1, 2, 3};
  World world;
};

TEST_F(Memory, GoesBackToAnyEarlierCommit) {
  world.add(first(100));
  const auto at_first = words;
  const World::Mark start = world.commit();
  words[0] = words[99] = 7;
  const auto in_between = words;
  const World::Mark middle = world.commit();
  words[0] = words[50] = 8;
  world.commit();
  words[1] = 9;

  world.revert();
  EXPECT_EQ(words[1], 2U);
  world.rewind(middle);
  EXPECT_EQ(words, in_between);
  world.rewind(start);
  EXPECT_EQ(words, at_first);
}

TEST_F(Memory, HasADigestThatDependsOnItsContentsAlone) {
  world.add(first(100));
  const Digest start = world.commit().digest;
  std::swap(words[0], words[1]);
  EXPECT_NE(world.commit().digest, start);
  std::swap(words[0], words[1]);
  EXPECT_EQ(world.commit().digest, start);
}

TEST_F(Memory, CountsWhatItGrowsIntoAsHavingBeenZero) {
  const int region = world.add_growing(first(3), first(100));
  const World::Mark start = world.commit();
  world.grow_up(region, first(100).end);
  EXPECT_EQ(world.commit().digest, start.digest);
  words[60] = 5;
  world.commit();
  world.rewind(start);
  EXPECT_EQ(words[60], 0U);
}

}  // namespace
}  // namespace lifeguard::checker
