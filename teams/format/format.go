// Package format has one reader for each kind of file that users write, in the forms of pi-teams,
// pi-crew and pi-messenger. It reads one file at a time, and follows no reference to another.
package format

import (
	"cmp"
	"path"
	"strings"

	"pimux/teams"
	"pimux/teams/internal/textutil"
)

// A Definition is a resource as its own file has it, before its references are followed.
type Definition struct {
	teams.Resource
	Format Format
	// Path is as messages name it.
	Path    string
	Content string
	// Doc is nil unless the file is Markdown with settings.
	Doc *Document
	Err error

	// Only the parts for its Kind are set.
	Team  teams.Team
	Roles []Role
	Agent agent
	Flow  WorkflowSettings
}

// A Format is a kind of file.
type Format struct {
	Kind, Suffix string
	parse        func(*Definition)
}

// CrewAgent is the format of pi-crew's agents.
func CrewAgent() Format { return Format{teams.KindAgent, ".md", parseCrewAgent} }

// MessengerAgent is the format of pi-messenger's agents.
func MessengerAgent() Format { return Format{teams.KindAgent, ".md", parseMessengerAgent} }

// CrewTeam is the format of pi-crew's teams.
func CrewTeam() Format { return Format{teams.KindTeam, ".team.md", parseCrewTeam} }

// MessengerProfile is the format of pi-messenger's team profiles.
func MessengerProfile() Format { return Format{teams.KindTeam, ".json", parseProfile} }

// Workflow is the format of pi-crew's workflows.
func Workflow() Format { return Format{teams.KindWorkflow, ".workflow.md", parseWorkflow} }

// FolderMember is the format of the members in a team's folder, as in pi-teams.
func FolderMember() Format { return Format{teams.KindMember, ".md", parseFolderMember} }

// Script is the format of a workflow that is a program. Its content is not parsed.
func Script() Format {
	return Format{teams.KindWorkflow, ".dwf.ts", func(d *Definition) { d.Script = true }}
}

// Matches reports whether a file's name is that of a definition in this format.
func (f Format) Matches(name string) bool {
	name = strings.ToLower(path.Base(name))
	return strings.HasSuffix(name, f.Suffix) && name[0] != '.' && name != "readme.md" &&
		(f.Kind != teams.KindAgent || !CrewTeam().Matches(name) && !Workflow().Matches(name))
}

// Read parses a file. One that is broken keeps its name, so that using it gives its error and
// not, in silence, a weaker definition.
func (f Format) Read(layer, file string, data []byte, err error) Definition {
	base := path.Base(file)
	d := Definition{Format: f, Path: file, Content: string(data), Err: err,
		Kind: f.Kind, Name: base[:max(0, len(base)-len(f.Suffix))], Layer: layer, Source: file}
	if layer == teams.BuiltIn {
		d.Source = teams.BuiltIn
	}
	if err == nil {
		f.parse(&d)
	}
	return d
}

// parseSettings reads what all Markdown definitions share, and lets rest read what is left.
func (d *Definition) parseSettings(rest func(*Document)) {
	d.Doc, d.Err = ParseDocument(d.Path, []byte(d.Content), true)
	if d.Err != nil {
		return
	}
	d.Name = cmp.Or(d.Doc.word("name"), d.Name)
	d.Description = d.Doc.prose("description")
	rest(d.Doc)
	if teams.Slug(d.Name) == "" {
		d.Doc.problems = append(d.Doc.problems, textutil.ErrorAt(d.Path, d.Doc.Line("name"), "the name %q has no letter or digit", d.Name))
	}
	d.Warnings = d.Doc.allWarnings()
	d.Err = d.Doc.errors()
}
