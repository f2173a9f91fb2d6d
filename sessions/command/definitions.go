package command

import (
	"slices"

	"pimux/sessions"
	"pimux/teams"
	"pimux/teams/catalog"
)

// needsWorktrees reports whether the file of a member keeps it out of the user's checkout.
func needsWorktrees(state *sessions.State) bool {
	return slices.ContainsFunc(state.Definitions(), func(m teams.Member) bool { return m.Worktree })
}

// warnings name what the files behind a new session ask for and do not get.
func (sp spec) warnings(root string, state *sessions.State) []string {
	all := slices.Concat(sp.Warnings, sp.Team.Warnings)
	for _, m := range state.Definitions() {
		all = append(all, m.Warnings...)
	}
	var warnings []string
	seen := map[string]bool{}
	for _, warning := range append(all, catalog.UnreadSettings(root)...) {
		if !seen[warning] {
			warnings = append(warnings, warning)
		}
		seen[warning] = true
	}
	return warnings
}
