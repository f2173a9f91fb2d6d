package demo

import (
	"regexp"
	"strconv"
	"strings"

	"pimux/cmd/internal/scripted"
	"pimux/sessions"
)

// A step is one reply of a member, and the sign that its tools did their job.
type step struct {
	reply  func(testRun) scripted.Reply // given the member's latest run of the tests
	worked func(results string) bool    // nil in the last step, which ends the task
}

// play performs steps. It finds its place from the conversation alone, so a steer, an Esc or a restart cannot derail it.
// A step that did not work is tried once more, and then the member gives up with what it saw.
func play(steps []step) scripted.Script {
	return func(r scripted.Request) scripted.Reply {
		var at, misses int
		var results string
		var tests testRun
		var finished bool
		for _, results = range resultsByTurn(r) {
			if run, ok := parseTestRun(results); ok {
				tests = run
			}
			switch worked := steps[at].worked; {
			case worked == nil:
				finished = true
			case worked(results):
				at, misses = at+1, 0
			default:
				misses++
			}
		}

		reply := steps[at].reply(tests)
		switch {
		case finished:
			reply.Thinking, reply.Text = "", "My result stands."
		case misses == 1:
			reply.Thinking, reply.Text = "", "That is not the result I expected, so I'll try once more."
		case misses > 1:
			reply = scripted.Say("It went wrong again, and my script has no way around it.").Call("team_finish",
				scripted.Args{"status": "blocked", "summary": "A step did not work, twice.", "handoff": results})
		}
		if last := r.Last(); len(r.Messages) > 1 && last.Role == "user" {
			reply.Text = quote(last.Text) + "\n\n**Your message arrived.** A real model would act on it now. " +
				"This one is scripted, so I'll keep to my plan.\n\n" + reply.Text
		}
		return reply
	}
}

// resultsByTurn joins the tool results that follow each of the model's replies.
func resultsByTurn(r scripted.Request) (turns []string) {
	for _, m := range r.Messages {
		switch m.Role {
		case "assistant":
			turns = append(turns, "")
		case "tool":
			turns[len(turns)-1] += m.Text + "\n"
		}
	}
	return turns
}

// quote gives the start of a message on one line, without the heading that names its sender.
func quote(message string) string {
	if heading, text, _ := strings.Cut(message, "\n"); strings.HasPrefix(heading, "Message from") {
		message = text
	}
	return "> " + sessions.Clip(strings.Join(strings.Fields(message), " "), 200)
}

func always(reply scripted.Reply) func(testRun) scripted.Reply {
	return func(testRun) scripted.Reply { return reply }
}

func shows(text string) func(string) bool {
	return func(results string) bool { return strings.Contains(results, text) }
}

// testCommand names its reporter because the default one differs between versions of Node.
const testCommand = "node --test --test-reporter=spec"

// testRun is what testCommand reported.
type testRun struct {
	passed, failed int
	firstFailure   string
}

func parseTestRun(output string) (run testRun, ok bool) {
	counts := regexp.MustCompile(`ℹ pass (\d+)\nℹ fail (\d+)`).FindStringSubmatch(output)
	if counts == nil {
		return run, false
	}
	run.passed, _ = strconv.Atoi(counts[1])
	run.failed, _ = strconv.Atoi(counts[2])
	if failure := regexp.MustCompile(`✖ (.+) \([\d.]+ms\)`).FindStringSubmatch(output); failure != nil {
		run.firstFailure = failure[1]
	}
	return run, true
}

// failing expects a run of the tests with exactly n failures.
func failing(n int) func(string) bool {
	return func(results string) bool {
		run, ok := parseTestRun(results)
		return ok && run.failed == n && run.passed > 0
	}
}
