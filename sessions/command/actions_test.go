package command

import (
	"testing"

	"pimux/sessions"
)

func TestCommitsAndTestRunsAreRecognised(t *testing.T) {
	for kind, commands := range map[sessions.EventKind][]string{
		sessions.EventCommit: {"git commit -m x", "git add . && git -C lib -c user.name=x commit", "go test ./... && git commit -a"},
		sessions.EventTest:   {"go test ./...", "cd lib; CI=1 npm run test:unit", "python3 -m pytest -q", "./gradlew test"},
		"":                   {"", "git log --grep commit", "test -f x", "cat test", "go build ./..."},
	} {
		for _, command := range commands {
			if got := classify(command); got != kind {
				t.Errorf("%q is %q, want %q", command, got, kind)
			}
		}
	}
}
