package main

import (
	"fmt"
	"slices"
	"strings"

	"pimux/cmd/pimux/internal/config"
	"pimux/sessions/api"
	"pimux/teams"
)

const projectSettings = ".pi/pimux.toml"

// importSettings takes over what pi-crew's and pi-messenger's files say. The user's go to the user's
// config, and a project's only to the project's file, where the rules of trust apply.
func importSettings(root string, result *api.Initialized) error {
	settings, skipped, broken := teams.ForeignSettings(root)
	for _, s := range settings {
		text, file, project := s.Value, config.UserFile(), ""
		if s.List != nil {
			text = config.Literal(s.List)
		}
		if s.Project {
			file, project = projectSettings, root
		}
		if err := config.Add(project, s.Key, text); err != nil {
			skipped = append(skipped, fmt.Sprintf("%s: %v", s.From, err))
		} else {
			result.Imported = append(result.Imported, api.Imported{Key: s.Key, Value: text, From: s.From, Path: file})
		}
	}
	_, problems := config.Load(root)
	for _, p := range problems {
		if p.Untrusted && slices.ContainsFunc(result.Imported, func(i api.Imported) bool { return strings.HasPrefix(p.Message, i.Key) }) {
			skipped = append(skipped, "for now "+p.Error())
		}
	}
	if result.Skipped = append(result.Skipped, skipped...); len(settings)+len(skipped) == 0 && broken == nil {
		result.Skipped = []string{"the import: there are no settings of pi-crew or pi-messenger"}
	}
	return api.BadInput(broken)
}
