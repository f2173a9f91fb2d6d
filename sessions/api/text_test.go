package api

import (
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func TestTextThatStartsWithADashIsNoFlag(t *testing.T) {
	flags := pflag.NewFlagSet("run", pflag.ContinueOnError)
	flags.String("team", "", "")
	flags.Bool("detach", false, "")
	for args, want := range map[string]string{
		"- fix the parser|--team|t":     "--team|t|--|- fix the parser",
		"--detach|--force is ignored":   "--detach|--|--force is ignored",
		"id|-5|--json|--|--team":        "--json|--|id|-5|--team",
		"---\ntitle: x\n---":            "--|---\ntitle: x\n---",
		"--team|- a value|goal":         "--team|- a value|goal",
		"--team=a b|-|--tema|x":         "--team=a b|-|--tema|x",
		"- the value is missing|--team": "- the value is missing|--team",
	} {
		if got := strings.Join(SeparateText(flags, strings.Split(args, "|")), "|"); got != want {
			t.Errorf("%q: got %q, want %q", args, got, want)
		}
	}
}
