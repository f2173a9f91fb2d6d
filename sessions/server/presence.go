package server

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"pimux/sessions"
	"pimux/sessions/api"
)

// shownReservations bounds those that an agent's presence lists.
const shownReservations = 8

func (s *Server) presence(a *agent) sessions.Presence {
	p := sessions.Presence{Context: a.report.Context, Branch: a.branch}
	if a.pane != nil {
		p.Pane = a.id
	}
	if !a.alive || a.ending {
		return p
	}
	p.PID, p.Busy, p.Activity, p.Silent = a.join.PID, a.report.Running, a.report.Activity, a.silent
	if a.pane != nil {
		p.PID = a.pane.PID()
	}
	if a.report.Active > 0 {
		p.LastActive = time.UnixMilli(a.report.Active)
	}
	held := s.reservations.Of(a)
	for _, r := range held[:min(len(held), shownReservations)] {
		p.Reserved = append(p.Reserved, r.Text)
	}
	return p
}

// findBranch asks git, beside the loop, which branch an agent is on.
func (s *Server) findBranch(a *agent) {
	cmd := exec.CommandContext(context.Background(), "git", "branch", "--show-current")
	cmd.Dir = a.join.Dir
	go func() {
		out, _ := cmd.Output() // outside a repository there is no branch
		s.post(func() {
			a.branch = strings.TrimSpace(string(out))
			s.touch()
		})
	}()
}

// watchSilence flags an agent that is at work and gives no sign of life. It follows each report.
func (s *Server) watchSilence(a *agent) {
	if a.silence != nil {
		a.silence.Stop()
	}
	limit := s.settings.SilentAfter
	left := limit - time.Since(time.UnixMilli(a.report.Active))
	// In a tool of pimux a lead only waits for its team, whose members are watched themselves.
	waiting := a.report.Dialog != "" || strings.HasPrefix(a.report.Activity, api.TeamTool)
	working := a.alive && a.report.Running && !waiting && limit > 0
	if silent := working && left <= 0; silent != a.silent {
		if a.silent = silent; silent {
			a.role.note(sessions.EventWarning, strings.TrimSuffix(fmt.Sprintf("silent for %s, in: %s", limit, a.report.Activity), ", in: "))
		}
		s.touch()
	}
	if working && !a.silent {
		// The bridge does not report every sign of life, so it is asked first. If it does not
		// answer either, the second look flags it.
		a.silence = s.after(left, func() {
			if a.poke(); a.alive {
				a.silence = s.after(time.Second, func() { s.watchSilence(a) })
			}
		})
	}
}

// noteDeeds puts edits, commits and test runs into the feed.
func (s *Server) noteDeeds(a *agent, deeds []api.Deed) {
	for _, deed := range deeds {
		outcome := ""
		if deed.Failed {
			outcome = " (failed)"
		}
		command := sessions.Clip(sessions.OneLine(deed.Command), 200)
		switch kind := classify(deed.Command); {
		case deed.Path != "" && !deed.Failed:
			a.edited = true
			a.role.note(sessions.EventEdit, a.role.place().File(deed.Path).Text)
		case kind != "":
			a.role.note(kind, command+outcome)
		}
		if strings.Contains(deed.Command, "git ") {
			s.findBranch(a)
		}
	}
}

// classify recognises a shell command that commits or runs tests.
func classify(command string) (kind sessions.EventKind) {
	runners := strings.Fields("go cargo npm pnpm yarn bun deno node make just mvn gradle gradlew dotnet mix swift rake python python3 npx uv bundle")
	testers := strings.Fields("pytest jest vitest mocha rspec phpunit ctest tox unittest gotestsum nextest")
	for part := range strings.FieldsFuncSeq(command, func(r rune) bool { return strings.ContainsRune(";&|\n()", r) }) {
		words := slices.DeleteFunc(strings.Fields(part), func(word string) bool { return strings.Contains(word, "=") })
		if len(words) == 0 {
			continue
		}
		program, args := words[0][strings.LastIndex(words[0], "/")+1:], words[1:min(len(words), 5)]
		testing := func(arg string) bool {
			return arg == "test" || arg == "--test" || strings.HasPrefix(arg, "test:") || slices.Contains(testers, arg)
		}
		switch {
		case program == "git" && subcommand(words[1:]) == "commit":
			return sessions.EventCommit
		case slices.Contains(testers, program), slices.Contains(runners, program) && slices.ContainsFunc(args, testing):
			kind = sessions.EventTest
		}
	}
	return kind
}

// subcommand skips git's own options.
func subcommand(args []string) string {
	for i, arg := range args {
		if !strings.HasPrefix(arg, "-") && (i == 0 || args[i-1] != "-C") {
			return arg
		}
	}
	return ""
}
