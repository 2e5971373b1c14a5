// The references, against values worked out by hand, and the threads that they run on.
#include <sched.h>
#include <sys/wait.h>

#include <atomic>
#include <cmath>
#include <latch>
#include <mutex>
#include <set>
#include <thread>

#include "reference/filters.hpp"
#include "reference/matrix_product.hpp"
#include "reference/parallel.hpp"
#include "reference/transpose.hpp"
#include "support.hpp"
#include "support/files.hpp"

namespace clwhy::reference {
namespace {

using testing::ElementsAre;

TEST(Reference, Transposes) {
  std::vector<float> out(6);
  transpose(std::vector<float>{1, 2, 3, 4, 5, 6}, out, 3);
  EXPECT_THAT(out, ElementsAre(1, 4, 2, 5, 3, 6));
}

TEST(Reference, ConvolvesWithoutFlippingTheWeights) {
  const std::vector<float> in{1, 2,  3, 4,  99, 5,  6, 7,
                              8, 99, 9, 10, 11, 12, 99};  // the last column is padding
  const std::vector<float> weights{1, 0, 0, 0, 0, 10, 0, 100, 0};
  for (const auto routine : {convolve<double>, convolve<float>, convolve_plainly}) {
    std::vector<float> out(2);
    routine({2, 1, 5, 3, 3}, in, weights, out);
    EXPECT_THAT(out, ElementsAre(1071, 1182));
  }
}

TEST(Reference, BlursWithAnUnevenBox) {
  std::vector<float> out(4);
  box_blur({2, 2, 4, 3, 2}, std::vector<float>{0, 6, 12, 18, 6, 6, 6, 6, 0, 0, 0, 60}, out);
  EXPECT_THAT(out, ElementsAre(6, 9, 3, 13));
}

TEST(Reference, RoundsBytesToNearest) {
  std::vector<std::uint8_t> out(4);
  box_blur({4, 1, 6, 3, 1}, std::vector<std::uint8_t>{1, 0, 0, 2, 255, 255}, out);
  EXPECT_THAT(out, ElementsAre(0, 1, 86, 171));  // 0.33, 0.67, 85.67, 170.67
}

TEST(Reference, MultipliesMatrices) {
  for (const auto routine : {multiply<double>, multiply<float>, multiply_plainly}) {
    std::vector<float> out(4);
    routine(2, std::vector<float>{1, 2, 3, 4}, std::vector<float>{5, 6, 7, 8}, out);
    EXPECT_THAT(out, ElementsAre(19, 22, 43, 50));
  }
}

TEST(Half, RoundsToNearestEven) {
  EXPECT_EQ(Half(1 + 0x1p-11).bits, 0x3c00);
  EXPECT_EQ(Half(1 + 0x1p-11 + 0x1p-40).bits, 0x3c01);  // a tie, if it went through a float
  EXPECT_EQ(Half(1 + 0x3p-11).bits, 0x3c02);
  EXPECT_EQ(Half(0x1p-25).bits, 0);
  EXPECT_EQ(Half(0x3p-26).bits, 1);
  EXPECT_EQ(Half(65519).bits, 0x7bff);
  EXPECT_EQ(Half(-65520).bits, 0xfc00);
  EXPECT_TRUE(std::isnan(static_cast<double>(Half(std::nan("")))));
}

TEST(Half, EveryValueSurvivesADouble) {
  for (int bits = 0; bits <= 0xffff; ++bits) {
    Half half;
    half.bits = bits;
    const auto value = static_cast<double>(half);
    const bool is_nan = (bits & 0x7fff) > 0x7c00;
    ASSERT_TRUE(is_nan ? std::isnan(value) : Half(value).bits == bits) << bits;
  }
}

// Calls `work` on every core at once. It returns only if there really is a thread for each.
void on_every_core(const std::function<void()>& work) {
  std::latch arrived(core_count());
  in_parallel(core_count(), 1, [&](std::ptrdiff_t, std::ptrdiff_t) {
    arrived.arrive_and_wait();
    work();
  });
}

std::set<pid_t> threads_at_work() {
  std::mutex lock;
  std::set<pid_t> threads;
  on_every_core([&] {
    const std::scoped_lock held(lock);
    threads.insert(gettid());
  });
  return threads;
}

bool holds_in_a_forked_process(const std::function<bool()>& claim) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(claim() ? 0 : 1);
  }
  int status = -1;
  return waitpid(child, &status, 0) == child && status == 0;
}

TEST(InParallel, CoversEachIndexOnce) {
  for (const std::ptrdiff_t count : {0, 1, 7, 8, 1000}) {
    std::vector<int> visits(count);
    in_parallel(count, 7, [&](std::ptrdiff_t first, std::ptrdiff_t length) {
      EXPECT_LE(length, 7);
      for (std::ptrdiff_t i = first; i < first + length; ++i) ++visits.at(i);
    });
    EXPECT_THAT(visits, testing::Each(1));
  }
}

TEST(InParallel, KeepsOneThreadPerCore) {
  const std::set<pid_t> threads = threads_at_work();
  EXPECT_EQ(std::ssize(threads), core_count());
  EXPECT_EQ(threads_at_work(), threads);
}

TEST(InParallel, IdleThreadsSleep) {
  EXPECT_TRUE(holds_in_a_forked_process([] {  // whose alarm ends the wait for a thread that only spins
    for (const pid_t thread : threads_at_work()) {
      const std::string status = fmt::format("/proc/self/task/{}/status", thread);
      while (thread != gettid() && read_file(status).find("S (sleeping)") == std::string::npos)
        std::this_thread::yield();
    }
    return true;
  }));
}

TEST(InParallel, PassesExceptionsToTheCaller) {
  EXPECT_THROW(on_every_core([] { throw std::bad_alloc(); }), std::bad_alloc);
  EXPECT_EQ(std::ssize(threads_at_work()), core_count());
}

TEST(InParallel, Nests) {
  std::atomic<std::ptrdiff_t> total = 0;
  on_every_core(
      [&] { in_parallel(100, 3, [&](std::ptrdiff_t, std::ptrdiff_t length) { total += length; }); });
  EXPECT_EQ(total, 100 * core_count());
}

TEST(InParallel, UsesEveryCoreAfterAFork) {
  const std::set<pid_t> threads = threads_at_work();
  EXPECT_TRUE(holds_in_a_forked_process([&] { return threads_at_work().size() == threads.size(); }));
}

TEST(InParallel, KeepsToTheAffinityMask) {
  EXPECT_TRUE(holds_in_a_forked_process([] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    return sched_setaffinity(0, sizeof(one), &one) == 0 && threads_at_work() == std::set{getpid()};
  }));
}

}  // namespace
}  // namespace clwhy::reference
