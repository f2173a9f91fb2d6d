package command

import (
	"slices"
	"strings"

	"pimux/sessions"
	"pimux/sessions/agent"
	"pimux/sessions/server"
)

// noteAction puts an edit, a commit or a test run into the feed.
func noteAction(tx *server.Tx, a *agent.Agent, action agent.Action) {
	if action.Path != "" && !action.Failed {
		tx.Note(a, sessions.EventEdit, tx.Place(a).File(action.Path).Text)
		if m := a.Member(); m != nil {
			m.Work.Edited = true
		}
	}
	if kind := classify(action.Command); kind != "" {
		text := sessions.Clip(sessions.OneLine(action.Command), 200)
		if action.Failed {
			text += " (failed)"
		}
		tx.Note(a, kind, text)
	}
	if strings.Contains(action.Command, "git ") {
		findBranch(tx, a)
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
