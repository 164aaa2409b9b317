#include "checker/explain/history.hpp"

#include <algorithm>

#include "checker/explain/containers.hpp"
#include "checker/explain/wrappers.hpp"

namespace lifeguard::explain {

bool is_our_scenario(std::string_view file) {
  // In a build tree the exhibits go by their place among the sources.
  return file.find("/share/lifeguard/models/") != std::string_view::npos ||
         file.find("/models/exhibits/") != std::string_view::npos;
}

Site History::site_of(const std::vector<checker::Frame>& stack) {
  Site site;
  bool is_called_back = false;
  for (const checker::Frame& frame : stack) {
    for (const Call& call : debug_.at(frame.pc).calls) {
      const std::string& function = call.source.function;
      is_called_back |= site.source != nullptr && (call.standard || call.scaffolding);
      if (call.standard || call.source.line == 0) {
        if (site.source == nullptr) site.library_call = function;
        continue;
      }
      if (call.scaffolding) {
        site.in_scaffolding |= site.source == nullptr;
        site.under_lambda = site.under_harness = true;
        continue;
      }
      if (site.source == nullptr) site.source = &call.source;
      site.in_task |= is_called_back;
      site.under_harness = false;
      site.path.push_back(&call.source);
      functions_.try_emplace(&call.source, call.source.file,
                             call.symbol.empty() ? std::string_view(function) : call.symbol);
      site.under_lambda = function == "operator()" || function == "_FUN" || function == "__invoke";
      if (!site.under_lambda) site.entry = function;
    }
  }
  leave_out_wrappers(site);
  return site;
}

void History::leave_out_wrappers(Site& site) const {
  while (!wrappers_.empty() && site.path.size() > 1 && !is_our_scenario(site.path[1]->file) &&
         wrappers_.contains(function_of(*site.source))) {
    site.path.erase(site.path.begin());
    site.source = site.path.front();
  }
}

void History::see_through_wrappers() {
  // A wrapper may wrap another, as a guard does a mutex.
  for (std::size_t known = wrappers_.size();; known = wrappers_.size()) {
    wrappers_.merge(find_wrappers(*this));
    if (wrappers_.size() == known) return;
    for (Record& record : records_) leave_out_wrappers(record.site);
  }
}

Record& History::add(const checker::Event& event) {
  Record& record = records_.emplace_back();
  static_cast<checker::Event&>(record) = event;
  record.stack = std::vector<checker::Frame>();
  record.site = site_of(event.stack);
  thread_count_ = std::max({thread_count_, event.thread + 1, event.other + 1});

  objects_.enter(event.thread, event.stack);
  if (event.action == Action::allocate) {
    const bool by_library = record.site.source == nullptr || !record.site.library_call.empty();
    record.place = objects_.allocate(event.address, event.size, record.site.source, by_library);
  } else if (event.address != 0) {
    record.place =
        objects_.accessed(event.address, !record.accesses() || event.order != Order::plain);
  }
  const std::pair where(record.place.object, event.address);
  if (record.locks() || record.notifies() || event.action == Action::wait ||
      event.action == Action::sem_post) {
    synchronisers_.insert(where);
  }
  // A library's destructor is shown as the call that it is.
  record.destroys = (event.destroys && record.site.library_call.empty()) ||
                    (event.action == Action::write && event.order == Order::plain &&
                     synchronisers_.contains(where));
  if (event.action == Action::label) objects_.label_last_block(event.text);
  if (event.action == Action::free) objects_.free(event.address);
  if (event.action == Action::exit) objects_.end_thread(event.thread);

  if (record.accesses() && event.size == sizeof(void*)) {
    objects_.note_value(record.place, event.action == Action::update ? event.stored : event.value);
    if (!record.site.library_call.empty())
      record.items = items_in_container(record.place, event.size);
    record.value_target = objects_.pointed_to(event.value);
    record.stored_target = objects_.pointed_to(event.stored);
  }
  return record;
}

}  // namespace lifeguard::explain
