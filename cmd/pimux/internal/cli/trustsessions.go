package cli

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"pimux/sessions"
	"pimux/sessions/store"
)

// sessionItems shows what the sessions that are not known as the user's own would run, open and send.
// It also returns their ids.
func sessionItems(ctx context.Context, root string) (items []trustItem, ids []string) {
	stored := store.New(root)
	claims := stored.Claims()
	var lines []string
	for _, claim := range claims {
		if claim.Refusal != nil {
			fmt.Fprintln(os.Stderr, spelledOut(fmt.Sprintf("Session %s can only be read: %v.", claim.State.ID, claim.Refusal)))
			continue
		}
		ids = append(ids, claim.State.ID)
		lines = append(lines, describeClaim(claim.State)...)
	}
	says := "These sessions may have come with the project's files. If you trust them, they can run programs, prompt the lead and spend"
	if from, ok := stored.Orphaned(); ok {
		says = "This folder is a copy of a project that is no longer in " + from + ". It would take that project's place"
		lines = append(lines, "its schedules, if it has any")
	}
	if lines == nil {
		return nil, nil
	}
	grant := func() error {
		if err := store.Trust(root, claims); err != nil {
			return err
		}
		return store.Follow(ctx, root)
	}
	return []trustItem{{says, lines, grant}}, ids
}

func describeClaim(s *sessions.State) []string {
	lines := []string{fmt.Sprintf("%s: %s", s.ID, sessions.Clip(sessions.OneLine(s.Goal), 200))}
	if s.ID == sessions.Outside {
		lines[0] = "the messages of agents outside a team"
	}
	add := func(format string, args ...any) { lines = append(lines, "  "+fmt.Sprintf(format, args...)) }
	for _, command := range s.Rules.Verify {
		add("runs %s", command)
	}
	for _, task := range slices.Sorted(maps.Keys(s.Rules.Before)) {
		add("runs %s before %s", strings.Join(s.Rules.Before[task].Argv, " "), task)
	}
	if s.Rules.Script != nil {
		add("runs the script %s", s.Rules.Script.Path)
	}
	for _, m := range s.Definitions() {
		for _, extension := range m.Extensions {
			add("loads the extension %s for %s", extension, m.Name)
		}
	}
	if s.OwnerFile != "" {
		add("opens the conversation %s", s.OwnerFile)
	}
	for _, m := range s.Undelivered() {
		add("tells %s: %s", m.To, sessions.Clip(sessions.OneLine(m.Text), 200))
	}
	return lines
}
