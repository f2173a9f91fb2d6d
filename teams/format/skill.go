package format

import (
	"cmp"
	"strings"

	"pimux/teams"
	"pimux/teams/internal/textutil"
)

// ParseSkill fills in a skill from the content of its Source.
func ParseSkill(r *teams.Resource, data []byte) error {
	// A skill's settings are YAML, where a nested key is not the skill's own.
	doc, err := ParseDocument(r.Source, data, false)
	if err != nil {
		doc, err = ParseDocument(r.Source, data, true)
	}
	if err != nil {
		return err
	}
	r.Name = cmp.Or(doc.word("name"), r.Name)
	r.Description = strings.Join(strings.Fields(doc.prose("description")), " ")
	r.Disabled = doc.flag("disable-model-invocation")
	if r.Description == "" {
		r.Disabled = true
		r.Warnings = []string{textutil.ErrorAt(r.Source, 1, "a skill needs a description, so this one is not offered").Error()}
	}
	return nil
}
