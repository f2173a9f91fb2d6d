package demo

import (
	"fmt"
	"regexp"

	"pimux/cmd/internal/scripted"
)

const (
	goal    = "Add the discount codes SAVE10 (10% off) and FIVEOFF ($5 off) to checkout, with tests."
	request = goal + " Use the development team."

	opening = "**This is a demo, and the model is scripted.** The rest is real: each member is a Pi process that reads, " +
		"writes and runs tests in a scratch repository. The costs are made up, and nothing is spent.\n\n" +
		"This needs a design, tests, code and a review, so I'll hand it to the `development` team."

	tour = "The team is at work, and I'll hear when it is done. Meanwhile:\n\n" +
		"- `↓` takes you to the fleet, and `↑` `↓` choose a member.\n" +
		"- `enter` watches it, and `enter` again steers it.\n" +
		"- `esc` steps back, and `ctrl+b` `d` ends the demo."
)

// lead starts the team, checks its result, and answers whatever is typed with the team's status.
func lead(r scripted.Request) scripted.Reply {
	last := r.Last()
	var headline, status string
	if found := regexp.MustCompile(`Session \S+ \(development\): (\w+).*`).FindStringSubmatch(last.Text); found != nil {
		headline, status = found[0], found[1]
	}
	tests, tested := parseTestRun(last.Text)

	switch {
	case r.Turn == 0 && last.Text == request:
		return scripted.Say(opening).Call("team_start", scripted.Args{"team": "development", "goal": goal, "background": true})
	case last.Role == "user" && status == "":
		return scripted.Say(quote(last.Text)+"\n\nA scripted model cannot act on that; run `pimux` in a repository "+
			"of your own to talk to a real one. What I can do is look in on the team.").Call("team_status", scripted.Args{})
	case last.Role == "user" && status == "completed":
		return runTests("The team reports that it is done. I'll check that for myself.")
	case last.Tool == "team_start" && status != "":
		return scripted.Say(tour)
	case status != "":
		return scripted.Say(headline + ".")
	case tested && tests.failed == 0:
		return scripted.Say(fmt.Sprintf("## Discount codes are in\n\n"+
			"`checkout(items, code)` now takes `SAVE10` and `FIVEOFF`. **All %d tests pass**, and the reviewer approved.\n\n"+
			"Every member's conversation is saved: `/teams` opens them. `ctrl+b` `d` ends the demo and removes the repository.", tests.passed))
	}
	return scripted.Say("That is not what my script expects:\n\n" + quote(last.Text))
}
