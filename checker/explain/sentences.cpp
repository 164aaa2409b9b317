#include <fmt/core.h>

#include "checker/explain/diagnosis.hpp"
#include "tools/report/wording.hpp"

namespace lifeguard::explain {
namespace {

constexpr int private_reads_shown = 3;
constexpr int events_searched_for_reads = 50;

std::string at_line(const Record& record) {
  return record.site.source != nullptr ? " at " + report::short_location(*record.site.source) : "";
}

void describe_race(const Story& story, const Record& earlier, const Record& later,
                   const checker::Ending& ending, Diagnosis& diagnosis) {
  const Record& named =
      later.action == Action::free || later.action == Action::end_life ? earlier : later;
  const bool same_line = at_line(earlier) == at_line(later);
  diagnosis.sentence =
      fmt::format("data race on {}: {} {} it{} while {} {} it{}", story.object_of(named).text,
                  story.threads[earlier.thread], verb_for(earlier),
                  same_line ? "" : at_line(earlier), story.threads[later.thread], verb_for(later),
                  (same_line && later.site.source != nullptr ? ", both" : "") + at_line(later));
  diagnosis.highlights[ending.earlier].remark = "races with " + story.threads[later.thread];
  diagnosis.highlights[ending.event].remark = "races with " + story.threads[earlier.thread];
}

void describe_bad_use(const Story& story, const Record& freed, const Record& use,
                      const checker::Ending& ending, Diagnosis& diagnosis) {
  const bool twice = ending.failure->kind == checker::FailureKind::double_free;
  const std::string object = story.object_of(use).text;
  const std::string block = story.object_of(freed).text;
  diagnosis.highlights[ending.event].remark = twice ? "freed again" : "used after free";
  if (freed.action == Action::end_life) {
    diagnosis.sentence = fmt::format("use after scope: {} {} {}{}, after its life ended in {}{}",
                                     story.threads[use.thread], verb_for(use),
                                     use.place.object != nullptr ? object : block, at_line(use),
                                     story.threads[freed.thread], at_line(freed));
    diagnosis.highlights[ending.earlier];
    diagnosis.highlights[ending.event].remark = "used after its life";
    return;
  }
  diagnosis.sentence =
      fmt::format("{}: {} {} {}{}, after {} freed {}{}", twice ? "double free" : "use after free",
                  story.threads[use.thread], verb_for(use), object, at_line(use),
                  story.threads[freed.thread], block == object ? "it" : block, at_line(freed));
  diagnosis.highlights[ending.earlier].remark = "freed here";
}

std::string describe_overrun(const Story& story, const Record& access) {
  const Object* block = access.place.object;
  if (block == nullptr || !block->heap || block->standard || block->allocated_at == nullptr ||
      access.place.offset + access.size <= block->size)
    return "";
  return fmt::format(": {} {} {}, but the block from {} has {}", story.threads[access.thread],
                     verb_for(access), story.object_of(access).text,
                     report::short_location(*block->allocated_at),
                     report::counted(block->size, "byte"));
}

// What a failing line has just read is worth showing, even if no other thread touches it.
void highlight_operands(const Story& story, int failure, Diagnosis& diagnosis) {
  const Record& fatal = story.records[failure];
  int room = private_reads_shown;
  for (int event = failure - 1; event >= std::max(0, failure - events_searched_for_reads);
       --event) {
    const Record& record = story.records[event];
    if (fatal.site.source == nullptr || record.site.source == nullptr ||
        record.thread != fatal.thread || record.site.source->line != fatal.site.source->line) {
      return;
    }
    if (record.reads() && record.place.object != nullptr && !record.site.in_scaffolding &&
        !story.object_of(record).internal && room-- > 0) {
      diagnosis.highlights[event];
      const int source = story.last_event(event, [&](const Record& other) {
        return other.writes() && other.address == record.address &&
               other.place.object == record.place.object;
      });
      if (source != none && !record.stale && story.records[source].thread != 0)
        diagnosis.highlights[source];
    }
  }
}

}  // namespace

const char* verb_for(const Record& record) {
  if (record.action == Action::free) return "frees";
  if (record.action == Action::end_life) return "ends the life of";
  if (record.action == Action::allocate) return "allocates";
  if (record.destroys) return "destroys";
  if (record.writes()) return "writes";
  if (record.reads()) return "reads";
  if (record.locks()) return "locks";
  if (record.action == Action::wait) return "waits on";
  if (record.action == Action::unlock) return "unlocks";
  return record.notifies() ? "notifies" : "uses";
}

Diagnosis diagnose_event(const Story& story, const checker::Ending& ending) {
  Diagnosis diagnosis;
  if (ending.failure) diagnosis.sentence = ending.failure->name();
  if (ending.event == none) return diagnosis;
  const Record& fatal = story.records.at(ending.event);
  diagnosis.highlights[ending.event].fatal = true;
  if (ending.earlier == none) {
    diagnosis.sentence += fmt::format(": {} {} {}{}", story.threads[fatal.thread], verb_for(fatal),
                                      story.object_of(fatal).text, at_line(fatal));
    highlight_operands(story, ending.event, diagnosis);
    if (ending.failure->kind == checker::FailureKind::out_of_bounds)
      diagnosis.details = describe_overrun(story, fatal);
  } else if (ending.failure->kind == checker::FailureKind::data_race) {
    describe_race(story, story.records.at(ending.earlier), fatal, ending, diagnosis);
  } else if (ending.failure->kind == checker::FailureKind::misuse) {
    diagnosis.highlights[ending.earlier].remark = "interrupted here";
    diagnosis.highlights[ending.event].remark = "in the handler";
  } else {
    describe_bad_use(story, story.records.at(ending.earlier), fatal, ending, diagnosis);
  }
  return diagnosis;
}

}  // namespace lifeguard::explain
