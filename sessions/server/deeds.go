package server

import (
	"slices"
	"strings"

	"pimux/sessions"
	"pimux/sessions/api"
)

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
