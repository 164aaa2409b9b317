// sem_open() and its kin. The names are private to the execution.
#include <fcntl.h>
#include <semaphore.h>
#include <sys/stat.h>

#include <climits>
#include <map>
#include <string>

#include "checker/hooks/os/users.hpp"
#include "checker/hooks/threads/locks.hpp"

namespace lifeguard::checker {
namespace {

struct NamedSemaphore {
  sem_t* semaphore;
  uid_t owner;
  mode_t mode;

  // Every user is in the process's group.
  bool admits(uid_t user) const {
    const mode_t needed = user == owner ? S_IRUSR | S_IWUSR : S_IRGRP | S_IWGRP;
    return user == 0 || (mode & needed) == needed;
  }
};

// A semaphore outlives its name, and is never freed: another thread may still have it open.
struct NamedSemaphores {
  std::map<std::string, NamedSemaphore> by_name;
  std::map<const sem_t*, int> times_open;
};
LIFEGUARD_STATE NamedSemaphores* named_semaphores = nullptr;

// Answers an errno value.
int read_semaphore_name(const char* given, std::string& name, std::uintptr_t site) {
  read_text(given);
  if (!port.alone) touch(&named_semaphores, Order::relaxed, site);
  acquire(&named_semaphores);
  name = given;
  name.erase(0, name.find_first_not_of('/'));
  if (name.empty() || name.find('/') != std::string::npos) return EINVAL;
  return name.size() > NAME_MAX - std::string_view("sem.").size() ? ENAMETOOLONG : 0;
}

}  // namespace

LIFEGUARD_MODEL(sem_t*, sem_open, (const char* given, int flags, mode_t mode, unsigned count)) {
  const uid_t user = effective_user(LIFEGUARD_SITE);
  std::string name;
  int error = read_semaphore_name(given, name, LIFEGUARD_SITE);
  NamedSemaphores& known = made_on_demand(named_semaphores);
  const bool exists = known.by_name.contains(name);
  const bool creates = (flags & O_CREAT) != 0;
  if (error == 0 && exists && creates && (flags & O_EXCL) != 0) error = EEXIST;
  if (error == 0 && exists && !known.by_name[name].admits(user)) error = EACCES;
  if (error == 0 && !exists) error = !creates ? ENOENT : count > SEM_VALUE_MAX ? EINVAL : 0;
  if (with_errno(error) != 0) return SEM_FAILED;
  if (!exists) known.by_name[name] = {new sem_t(), user, mode};
  sem_t* semaphore = known.by_name[name].semaphore;
  if (known.times_open[semaphore]++ == 0) {
    initialise_semaphore(semaphore, exists ? count_of(semaphore) : count, LIFEGUARD_SITE);
    release(&named_semaphores);
  }
  return semaphore;
}

LIFEGUARD_MODEL(int, sem_close, (sem_t * semaphore)) {
  if (!port.alone) touch(&named_semaphores, Order::acq_rel, LIFEGUARD_SITE);
  int& times_open = made_on_demand(named_semaphores).times_open[semaphore];
  if (times_open == 0) return fail_with(EINVAL);
  if (--times_open != 0) return 0;
  // Its memory is unmapped, but its count lasts as long as its name.
  const unsigned count = count_of(semaphore);
  destroy_semaphore(semaphore, LIFEGUARD_SITE);
  count_of(semaphore) = count;
  release(&named_semaphores);
  return 0;
}

LIFEGUARD_MODEL(int, sem_unlink, (const char* given)) {
  std::string name;
  const int error = read_semaphore_name(given, name, LIFEGUARD_SITE);
  if (error == ENAMETOOLONG) return fail_with(error);
  return made_on_demand(named_semaphores).by_name.erase(name) == 0 ? fail_with(ENOENT) : 0;
}

}  // namespace lifeguard::checker
