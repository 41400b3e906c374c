#define CATCH_CONFIG_RUNNER
#include "support/catch.hpp"

int main(int count, char** words) {
  Catch::Session session;
  session.configData().rngSeed = 0;  // Catch2 3 would draw another for each run.
  return session.run(count, words);
}
