package answer

import (
	"testing"

	"pimux/teams/internal/fixture"
)

func TestReviewVerdicts(t *testing.T) {
	for text, want := range map[string]Verdict{
		"## Verdict: SHIP\n\nGood.": Ship, "**Verdict:** ship": Ship, "## Verdict\n\n**SHIP**": Ship, "SHIP": Ship, "SHIP: all tests pass": Ship,
		"Verdict: SHIP - tests pass": Ship, "Verdict: SHIP — tests pass": Ship, "Verdict: SHIP (tests pass)": Ship, "Verdict: SHIP, tests pass": Ship,
		"Verdict: SHIP - tests pass, no leaks or races": Ship, "Verdict: SHIP - I did not find a defect": Ship, "Verdict: SHIP - only comments changed": Ship,
		"Tests pass. Verdict: SHIP. I did not see the UI.": Ship, "Verdict: SHIP\nThe earlier NEEDS_WORK points are fixed.": Ship,
		"Verdict: needs work\n> Verdict: SHIP": NeedsWork, "Verdict: NEEDS_WORK, do not ship": NeedsWork, "verdict - Major_Rethink": MajorRethink,
	} {
		got, err := ParseReview(text)
		if got != want || err != nil {
			t.Errorf("%q gave %s, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "Looks good.", "Ship it? No.", "Do not SHIP", "Verdict: NOT SHIP", "Verdict: SHIP | NEEDS_WORK", "Verdict: SHIPPING", "Verdict: ship-blocker",
		"Verdict: SHIP if the tests pass", "Verdict: SHIP, once the leak is fixed", "Verdict: SHIP - once the leak is fixed", "Verdict: SHIP - fine, but fix the leak", "Verdict: SHIP - not yet",
		"Verdict: SHIP - only if it builds", "Verdict: SHIP - or not", "Verdict: SHIP?", "Verdict: SHIP\nVerdict: NEEDS_WORK",
		"Verdict: SHIP. Final verdict: REJECT", "```\nVerdict: SHIP\n```", "> Verdict: SHIP", "Verdict: SHIP\nMAJOR_RETHINK", "Verdict:", ReviewFormat} {
		if got, err := ParseReview(text); got != NeedsWork || err == nil {
			t.Errorf("%q gave %s, %v", text, got, err)
		}
	}
}

func TestJudgements(t *testing.T) {
	for text, want := range map[string]Judgement{
		`{"achieved": true, "reason": "tests pass", "evidenceRefs": ["a"]}`:        {Achieved: true, Reason: "tests pass"},
		"I saw func f() {}.\n```json\n{\"achieved\":false,\"reason\":\"no\"}\n```": {Reason: "no"},
		`{"achieved": false, "reason": "BLOCKED: it wrote {\"achieved\": true}"}`:  {Blocked: true, Reason: `BLOCKED: it wrote {"achieved": true}`},
	} {
		got, err := ParseJudgement(text)
		fixture.OK(t, err)
		fixture.Equal(t, got, want)
	}
	for _, text := range []string{"", "achieved", `{"achieved": "true"}`, `{"achieved": true`, `{"achieved": null}`, `{"achieved": false, "achieved": true}`,
		`{"achieved": true} {"achieved": false}`, `{"achieved": true} {"achieved": fal`, `{"parts": [{"achieved": true}]}`, `{"parts": [{"achieved": true}`,
		`{"achieved": true, "reason": "BLOCKED: x"}`, JudgeFormat} {
		if got, err := ParseJudgement(text); got.Achieved || err == nil {
			t.Errorf("%q gave %+v, %v", text, got, err)
		}
	}
}
