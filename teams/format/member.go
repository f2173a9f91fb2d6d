package format

import (
	"cmp"

	"pimux/teams"
	"pimux/teams/internal/textutil"
)

func parseFolderMember(def *Definition) {
	d, err := ParseDocument(def.Path, []byte(def.Content), false)
	if err != nil {
		def.Err = err
		return
	}
	m := teams.Member{
		Name:                cmp.Or(d.word("name"), def.Name),
		DisplayName:         d.prose("display_name"),
		Role:                d.prose("role"),
		Description:         d.prose("description"),
		Skills:              d.skills("skills"),
		Model:               d.ownModel("model"),
		FallbackModels:      d.models("fallback_models"),
		Thinking:            d.thinking("thinking"),
		CanRequestRevisions: d.flag("can_request_revisions"),
		Prompt:              d.body,
	}
	switch d.word("memory", "none", "false", "no", "off", "read", "read-only", "readonly",
		"true", "yes", "on", "write", "read-write", "readwrite", "project", "shared") {
	case "", "none", "false", "no", "off":
	case "read", "read-only", "readonly":
		m.Memory = teams.Read
	default:
		m.Memory = teams.ReadWrite
	}
	d.restrict(&m)
	d.refuseStrayRestrictions(def.Content)
	if err := teams.CheckName("member", m.Name); err != nil {
		d.problems = append(d.problems, textutil.ErrorAt(def.Path, d.Line("name"), "%v", err))
	}
	def.Name = m.Name
	def.Description = m.Description
	def.Agent.Member = m
	def.Doc = d
	def.Warnings = d.allWarnings()
	def.Err = d.errors()
}
