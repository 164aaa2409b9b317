#include "tests/differential/rc11.hpp"

#include "tests/differential/relation.hpp"

namespace lifeguard::conformance {
namespace {

bool is_fence(const Event& event) { return event.location == nowhere; }
bool is_atomic_access(const Event& event) { return !is_fence(event) && event.order != not_atomic; }
bool is_seq_cst(const Event& event) { return event.order == __ATOMIC_SEQ_CST; }

bool acquires(const Event& event) {
  return event.order >= __ATOMIC_CONSUME && event.order != __ATOMIC_RELEASE;
}

bool releases(const Event& event) { return event.order >= __ATOMIC_RELEASE; }

// The relations keep the paper's names.
class Relations {
 public:
  explicit Relations(const Execution& events) : events_(events) {}

  [[nodiscard]] bool coherent() const {
    // With an update as one event, a cycle in eco is a violation of atomicity.
    return irreflexive(eco_) && irreflexive(hb_ * eco_);
  }

  [[nodiscard]] bool seq_cst_is_acyclic() const {
    const Relation sc = only(is_seq_cst);
    const Relation sc_fences = sc & only(is_fence);
    const Relation sb_elsewhere = sb_ - same_location_;
    const Relation scb =
        sb_ | sb_elsewhere * hb_ * sb_elsewhere | (hb_ & same_location_) | mo_ | rb_;
    const Relation psc_base = (sc | sc_fences * hb_) * scb * (sc | hb_ * sc_fences);
    const Relation psc_fences = sc_fences * (hb_ | hb_ * eco_ * hb_) * sc_fences;
    return irreflexive((psc_base | psc_fences).transitive_closure());
  }

  [[nodiscard]] bool has_race() const {
    const Relation conflicts = on_one_location([](const Event& a, const Event& b) {
      return a.thread != b.thread && (a.writes || b.writes) && a.order == not_atomic;
    });
    return !Relation::of(count_, [&](int a, int b) {
              return conflicts.contains(a, b) && !hb_.contains(a, b) && !hb_.contains(b, a);
            }).empty();
  }

 private:
  template <class Predicate>
  [[nodiscard]] Relation only(Predicate chosen) const {
    return Relation::of(count_, [&](int a, int b) { return a == b && chosen(events_[a]); });
  }

  template <class Predicate>
  [[nodiscard]] Relation on_one_location(Predicate related) const {
    return Relation::of(count_, [&](int a, int b) {
      return a != b && !is_fence(events_[a]) && events_[a].location == events_[b].location &&
             related(events_[a], events_[b]);
    });
  }

  [[nodiscard]] bool irreflexive(const Relation& relation) const {
    return (relation & identity_).empty();
  }

  [[nodiscard]] Relation synchronises_with() const {
    const Relation fences = only(is_fence);
    const Relation atomic = only(is_atomic_access);
    // A chain of reads-from can pass only through updates: that is the release sequence.
    return only(releases) * (identity_ | fences * sb_) * atomic * rf_.transitive_closure() *
           atomic * (identity_ | sb_ * fences) * only(acquires);
  }

  const Execution& events_;
  int count_ = static_cast<int>(events_.size());
  Relation identity_ = only([](const Event&) { return true; });
  Relation same_location_ = on_one_location([](const Event&, const Event&) { return true; });
  Relation sb_ = Relation::of(
      count_, [this](int a, int b) { return a < b && events_[a].thread == events_[b].thread; });
  Relation rf_ = on_one_location([](const Event& a, const Event& b) {
    return a.writes && b.reads && a.write_rank == b.read_rank;
  });
  Relation mo_ = on_one_location([](const Event& a, const Event& b) {
    return a.writes && b.writes && a.write_rank < b.write_rank;
  });
  Relation rb_ = on_one_location([](const Event& a, const Event& b) {
    return a.reads && b.writes && a.read_rank < b.write_rank;
  });
  Relation eco_ = (rf_ | mo_ | rb_).transitive_closure();
  Relation hb_ = (sb_ | synchronises_with()).transitive_closure();
};

}  // namespace

Judgement judge(const Execution& execution) {
  const Relations relations(execution);
  if (!relations.coherent() || !relations.seq_cst_is_acyclic()) return Judgement::inconsistent;
  return relations.has_race() ? Judgement::racy : Judgement::consistent;
}

}  // namespace lifeguard::conformance
