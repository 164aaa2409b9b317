// Finds out, with concepts, how a C++ queue is used. Given the names worth trying:
//
//   void lifeguard_describe_queue(lifeguard_queue* queue) {
//     Shape<MyQueue<int>>{*queue}
//         .constructs(LIFEGUARD_CONSTRUCTOR(capacity), LIFEGUARD_CONSTRUCTOR())
//         .pushes("push", LIFEGUARD_MEMBER(push))
//         .pops("pop", LIFEGUARD_MEMBER(try_pop))
//         .closes(LIFEGUARD_MEMBER(close));
//   }
//
// A name that the queue lacks is passed over. Whether a call blocks is found out by running it.
//
// In a schedule its steps stand at the caller's line (lifeguard: show the caller).
#pragma once

#include <chrono>
#include <concepts>
#include <type_traits>
#include <utility>

#include "models/contract/named_call.hpp"
#include "models/queues/batches.hpp"
#include "models/queues/items.hpp"

// The arguments may use `batch`.
#define LIFEGUARD_BATCH(name, ...)                                                                \
  ::lifeguard::contract::named(                                                                   \
      #name, [](auto& queue, [[maybe_unused]] auto& batch) -> decltype(queue.name(__VA_ARGS__)) { \
        return queue.name(__VA_ARGS__);                                                           \
      })

namespace lifeguard::queues {

using contract::Named;

// What may follow the item in a call.
struct Plain {
  static constexpr const char* text = "";
  static auto pass(auto call, auto& queue, auto&&... item)
      -> decltype(call(queue, std::forward<decltype(item)>(item)...)) {
    return call(queue, std::forward<decltype(item)>(item)...);
  }
};

template <class Timeout>
struct Timed {
  static constexpr const char* text =
      std::same_as<Timeout, int> ? "1" : "std::chrono::milliseconds(1)";
  static auto pass(auto call, auto& queue, auto&&... item)
      -> decltype(call(queue, std::forward<decltype(item)>(item)..., Timeout(1))) {
    return call(queue, std::forward<decltype(item)>(item)..., Timeout(1));
  }
};

struct NoStatus {
  explicit operator long() const { return LIFEGUARD_SILENT; }
};

template <class Function>
auto status_of(Function function) {
  using Status = std::remove_cvref_t<decltype(function())>;
  if constexpr (std::integral<Status> || std::is_enum_v<Status>) {
    return function();
  } else {
    function();
    return NoStatus{};
  }
}

// The item's type, for a queue whose functions are templates that would take any.
template <class Queue>
struct LikeliestItem : std::type_identity<int> {};

template <template <class, class...> class Queue, class T, class... Others>
struct LikeliestItem<Queue<T, Others...>> : std::type_identity<T> {};

template <template <class, auto, auto...> class Queue, class T, auto First, auto... Others>
struct LikeliestItem<Queue<T, First, Others...>> : std::type_identity<T> {};

template <class Queue>
auto likeliest_item() {
  if constexpr (requires { typename Queue::value_type; }) {
    return std::type_identity<typename Queue::value_type>{};
  } else {
    return LikeliestItem<Queue>{};
  }
}

template <class Queue>
struct Shape {
  lifeguard_queue& subject;

  // Uses the first constructor that compiles.
  template <class Constructor, class... Others>
  Shape& constructs(Named<Constructor> first, Others... others) {
    if constexpr (std::invocable<Constructor, Queue*, int, int>) {
      subject.constructor = first.name;
      subject.create = [](int capacity) -> void* {
        return Constructor{}(static_cast<Queue*>(nullptr), 0, capacity);
      };
      subject.destroy = [](void* queue) { delete static_cast<Queue*>(queue); };
    } else if constexpr (sizeof...(others) > 0) {
      constructs(others...);
    }
    return *this;
  }

  template <class... Calls>
  Shape& pushes([[maybe_unused]] const char* role, Named<Calls>... names) {
    (add<Calls, Push>(role, names.name), ...);
    return *this;
  }

  template <class... Calls>
  Shape& pushes_copies(Named<Calls>... names) {
    (add<Calls, PushCopy>("push", names.name), ...);
    return *this;
  }

  template <class... Calls>
  Shape& pops([[maybe_unused]] const char* role, Named<Calls>... names) {
    (add<Calls, PopInto, PopValue, PopFront>(role, names.name), ...);
    return *this;
  }

  template <class... Calls>
  Shape& closes(Named<Calls>... names) {
    (add<Calls, Close>("close", names.name), ...);
    return *this;
  }

  template <class Call>
  void asks(const char* role, Named<Call> member) {
    if constexpr (std::invocable<Call, Queue&>) {
      add_call({role, member.name, "", "", "", "code", [](void* queue, int* /*item*/) {
                  return static_cast<long>(status_of([&] { return Call{}(queue_at(queue)); }));
                }});
    }
  }

  template <bool Pushes, class Call>
  void moves_many(Named<Call> member) {
    using Likeliest = typename decltype(likeliest_item<Queue>())::type;
    using T = std::conditional_t<Item<Likeliest>, Likeliest, int>;
    if constexpr (std::invocable<Call, Queue&, Batch<T>&>) {
      const auto call = [](void* queue, int* numbers) {
        if constexpr (Pushes) {
          push_batch<T>(Call{}, queue_at(queue), numbers);
        } else {
          pop_batch<T>(Call{}, queue_at(queue), numbers);
        }
        return LIFEGUARD_SILENT;
      };
      add_call({Pushes ? "push-many" : "pop-many", member.name, "", "", "", "none", call});
    }
  }

 private:
  void add_call(const lifeguard_queue_call& call) {
    if (subject.call_count < lifeguard_most_queue_calls) subject.calls[subject.call_count++] = call;
  }

  static Queue& queue_at(void* queue) { return *static_cast<Queue*>(queue); }

  // Each form says whether it fits, how to make the call, and what it is called.
  template <class Call, class Tail, class T>
  struct Push {
    static constexpr bool fits = requires(Queue & queue, T item) {
      Tail::pass(Call{}, queue, std::move(item));
    };
    static constexpr const char* text = "push";
    static constexpr bool takes_item = true;
    static auto call(void* queue, int* item) {
      return status_of([&] { return Tail::pass(Call{}, queue_at(queue), make_item<T>(*item)); });
    }
  };

  template <class Call, class Tail, class T>
  struct PushCopy {
    // It must be the type that Push has found.
    static constexpr bool fits = Push<Call, Tail, T>::fits && std::copy_constructible<T> &&
                                 requires(Queue & queue, const T& item) {
      Tail::pass(Call{}, queue, item);
    };
    static constexpr const char* text = "copy";
    static constexpr bool takes_item = true;
    static auto call(void* queue, int* item) {
      const T kept = make_item<T>(*item);
      return status_of([&] { return Tail::pass(Call{}, queue_at(queue), kept); });
    }
  };

  template <class Call, class Tail, class T>
  struct PopInto {
    template <class Argument>
    using Result = decltype(Tail::pass(Call{}, std::declval<Queue&>(), std::declval<Argument>()));
    template <class Argument>
    static constexpr bool takes = requires {
      typename Result<Argument>;
    };
    // A count, a timeout or a flag would take a temporary too, unless that is another overload's.
    static constexpr bool by_reference = takes<T&> && !requires {
      requires std::same_as<Result<T&>, Result<T>>;
    };
    static constexpr bool fits = by_reference || (takes<T*> && !(takes<bool> && takes<Plain*>));
    static constexpr const char* text = by_reference ? "reference" : "pointer";
    static constexpr bool takes_item = true;
    static auto call(void* queue, int* item) {
      T out{};
      const auto status = status_of([&] {
        if constexpr (by_reference) {
          return Tail::pass(Call{}, queue_at(queue), out);
        } else {
          return Tail::pass(Call{}, queue_at(queue), &out);
        }
      });
      *item = number_in(out);
      return status;
    }
  };

  template <class Call, class Tail, class T>
  struct PopValue {
    static constexpr bool is_maybe = requires(Queue & queue) {
      requires MaybeItem<std::remove_cvref_t<decltype(Tail::pass(Call{}, queue))>>;
    };
    static constexpr bool fits = is_maybe || requires(Queue & queue) {
      requires Item<std::remove_cvref_t<decltype(Tail::pass(Call{}, queue))>>;
    };
    static constexpr const char* text = is_maybe ? "maybe" : "value";
    static constexpr bool takes_item = false;
    static auto call(void* queue, int* item) {
      const auto result = Tail::pass(Call{}, queue_at(queue));
      if constexpr (is_maybe) {
        if (result) *item = number_in(*result);
        return static_cast<bool>(result);
      } else {
        *item = number_in(result);
        return NoStatus{};
      }
    }
  };

  // front() gives a pointer to the item or null, and pop() discards it.
  template <class Call, class Tail, class T>
  struct PopFront {
    static constexpr bool fits = std::same_as<Tail, Plain> && requires(Queue & queue) {
      { Call{}(queue) } -> std::same_as<void>;
      requires std::is_pointer_v<decltype(queue.front())>;
      requires Item<std::remove_cvref_t<decltype(*queue.front())>>;
    };
    static constexpr const char* text = "front";
    static constexpr bool takes_item = false;
    static auto call(void* queue, int* item) {
      const auto* const front = queue_at(queue).front();
      if (front == nullptr) return false;
      *item = number_in(*front);
      Call{}(queue_at(queue));
      return true;
    }
  };

  template <class Call, class Tail, class T>
  struct Close {
    static constexpr bool fits = std::same_as<Tail, Plain> && std::invocable<Call, Queue&>;
    static constexpr const char* text = "close";
    static constexpr bool takes_item = false;
    static auto call(void* queue, int* /*item*/) { return Call{}(queue_at(queue)), NoStatus{}; }
  };

  template <class Form, class T>
  struct Fit {
    static constexpr const char* form = Form::text;
    static constexpr const char* item = std::same_as<T, int> ? "int" : "";
    static const char* status() {
      using Status = decltype(Form::call(nullptr, nullptr));
      return std::same_as<Status, bool> ? "flag" : std::same_as<Status, NoStatus> ? "none" : "code";
    }
    static long call(void* queue, int* number) {
      try {
        return static_cast<long>(Form::call(queue, number));
      } catch (...) {
        return LIFEGUARD_THREW;
      }
    }
  };

  template <template <class, class, class> class Form, class Call, class Tail, class T,
            class... Others>
  static auto first_fit() {
    if constexpr (requires { requires Item<T> && Form<Call, Tail, T>::fits; }) {
      return Fit<Form<Call, Tail, T>, T>{};
    } else if constexpr (sizeof...(Others) > 0) {
      return first_fit<Form, Call, Tail, Others...>();
    }
  }

  // The form with the first type of item that fits, or void. Each type tried slows the compiler.
  template <template <class, class, class> class Form, class Call, class Tail>
  static auto find_fit() {
    using Likeliest = typename decltype(likeliest_item<Queue>())::type;
    if constexpr (Form<Call, Tail, int>::takes_item) {
      return first_fit<Form, Call, Tail, Likeliest, int, long, unsigned, unsigned long, long long,
                       unsigned long long, double, void*, int*, long*, char*, std::string,
                       std::function<void()>, std::unique_ptr<int>>();
    } else {
      return first_fit<Form, Call, Tail, Likeliest, int>();
    }
  }

  template <template <class, class, class> class Form, class Call, class Tail>
  using Found = decltype(find_fit<Form, Call, Tail>());

  // Stops at the first tail that fits: merely asking about a later one could instantiate a body.
  template <class Call, template <class, class, class> class... Forms>
  void add(const char* role, const char* name) {
    using Duration = Timed<std::chrono::milliseconds>;
    if constexpr ((!std::is_void_v<Found<Forms, Call, Plain>> || ...)) {
      (add_found<Found<Forms, Call, Plain>, Plain>(role, name), ...);
    } else if constexpr ((!std::is_void_v<Found<Forms, Call, Duration>> || ...)) {
      (add_found<Found<Forms, Call, Duration>, Duration>(role, name), ...);
    } else {
      (add_found<Found<Forms, Call, Timed<int>>, Timed<int>>(role, name), ...);
    }
  }

  template <class Fit, class Tail>
  void add_found([[maybe_unused]] const char* role, [[maybe_unused]] const char* name) {
    if constexpr (!std::is_void_v<Fit>) {
      add_call({role, name, Fit::form, Fit::item, Tail::text, Fit::status(), Fit::call});
    }
  }
};

}  // namespace lifeguard::queues
