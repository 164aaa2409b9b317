// A part of listeners.hpp, for Catch2's versions 2 and 3.
#pragma once

#if !defined(CATCH_IMPL) && !defined(CATCH_AMALGAMATED_HPP_INCLUDED)
#include <catch2/catch_test_case_info.hpp>
#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>
#endif

namespace lifeguard_listeners {

#ifdef CATCH_IMPL
LIFEGUARD_MARK(catch2);
using CatchBase = ::Catch::TestEventListenerBase;
using CatchAnswer = bool;
#else
LIFEGUARD_MARK(catch3);
using CatchBase = ::Catch::EventListenerBase;
using CatchAnswer = void;
#endif

struct Catch2 : CatchBase {
  using CatchBase::CatchBase;

  void testCaseStarting(const ::Catch::TestCaseInfo& test) override {
    CatchBase::testCaseStarting(test);
    may_fail = test.okToFail();
  }

  CatchAnswer assertionEnded(const ::Catch::AssertionStats& assertion) override {
    const ::Catch::AssertionResult& result = assertion.assertionResult;
    if (!result.isOk() && !may_fail) {
      std::string text = what_failed(result);
      for (const auto& note : assertion.infoMessages) text += "\n" + note.message;
      __lifeguard_expectation_failed(result.getSourceInfo().file,
                                     static_cast<int>(result.getSourceInfo().line), text.c_str());
    }
    return CatchAnswer(true);
  }

  static std::string what_failed(const ::Catch::AssertionResult& result) {
    const std::string macro(result.getTestMacroName());
    if (result.getResultType() == ::Catch::ResultWas::ThrewException)
      return macro.empty() || !result.hasExpression() ? "the test throws after this line:"
                                                      : result.getExpressionInMacro() + " throws:";
    if (!result.hasExpression()) return macro + "() is reached";
    return result.getExpressionInMacro() + " fails" +
           (result.hasExpandedExpression() ? ": " + result.getExpandedExpression() : "");
  }

  bool may_fail = false;
};

}  // namespace lifeguard_listeners

using LifeguardListener = lifeguard_listeners::Catch2;
CATCH_REGISTER_LISTENER(LifeguardListener)
