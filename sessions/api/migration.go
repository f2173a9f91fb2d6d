package api

import (
	_ "embed" // for migrations
	"slices"
	"strings"
)

// migrations has a Migration a line, with " | " between its fields.
//
//go:embed migration.txt
var migrations string

// A Migration says what takes the place of another extension's tools, actions or slash commands.
type Migration struct {
	From string
	// Kind is tool, action or slash.
	Kind   string
	Names  []string
	Answer string
}

// Migrations returns the table behind docs/migrating.md.
func Migrations() (all []Migration) {
	for line := range strings.Lines(migrations) {
		fields := strings.SplitN(strings.TrimSpace(line), " | ", 4)
		all = append(all, Migration{fields[0], fields[1], strings.Fields(fields[2]), fields[3]})
	}
	return all
}

// Instead answers an action that TeamTool lacks, if another extension has it.
func Instead(action string) (answer string, ok bool) {
	for _, m := range Migrations() {
		if m.Kind == "action" && slices.Contains(m.Names, action) {
			return "it is an action of " + m.From + ". In its place: " + m.Answer, true
		}
	}
	return "", false
}
