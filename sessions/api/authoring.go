package api

import (
	"fmt"
	"io"
	"strings"

	"pimux/teams"
	"pimux/teams/catalog"
)

// The commands that write definitions and settings.
var (
	Init = define[InitArgs, Initialized](Command{
		Name: "init", Group: GroupSetup, Who: Anyone, Local: true,
		Summary: "Set up this project; copy the built-ins or import settings if asked",
	})
	Create = define[CreateArgs, teams.Change](Command{
		Name: "create", Group: GroupSetup, Who: Anyone, Local: true,
		Summary: "Create a team, member, agent or workflow",
		Example: `pimux create agent auditor --set thinking=high --text "You look for leaks."`,
	})
	Update = define[UpdateArgs, teams.Change](Command{
		Name: "update", Group: GroupSetup, Who: Anyone, Local: true,
		Summary: "Change or rename a team, member, agent or workflow",
	})
	Delete = define[DeleteArgs, teams.Change](Command{
		Name: "delete", Group: GroupSetup, Who: Anyone, Local: true,
		Summary: "Delete a team, member, agent or workflow, and keep a backup",
	})
)

// InitArgs are the arguments of Init.
type InitArgs struct {
	CopyBuiltIns bool `json:"copy_builtins,omitempty" cli:"--copy-builtins" jsonschema:"copy the built-in definitions here, to edit them"`
	Import       bool `json:"import,omitempty" cli:"--import" jsonschema:"take over the settings of pi-crew and pi-messenger"`
	Types        bool `json:"types,omitempty" cli:"--types" jsonschema:"write the types of .dwf.ts scripts for editors"`
}

// An Initialized is the result of Init.
type Initialized struct {
	// Path is the folder of the project's definitions.
	Path     string     `json:"path"`
	Written  []string   `json:"written"`
	Imported []Imported `json:"imported"`
	// Skipped says which settings were not taken over, and why.
	Skipped []string `json:"skipped"`
}

// Imported is one setting that was taken over from another tool.
type Imported struct {
	Key   string `json:"key"`
	Value string `json:"value"`
	From  string `json:"from"`
	Path  string `json:"path"`
}

func (i Initialized) String() string {
	var lines []string
	for _, file := range i.Written {
		lines = append(lines, "Created "+file)
	}
	for _, s := range i.Imported {
		lines = append(lines, fmt.Sprintf("Set %s = %s in %s, from %s", s.Key, s.Value, s.Path, s.From))
	}
	for _, reason := range i.Skipped {
		lines = append(lines, "Skipped "+reason)
	}
	return strings.Join(append(lines, "This project is set up. `pimux list` shows its teams, and `pimux create` adds one."), "\n")
}

// DefinitionArgs name a definition.
type DefinitionArgs struct {
	Kind  string `json:"resource" cli:"KIND"`
	Name  string `json:"name" cli:"NAME"`
	Team  string `json:"team,omitempty" cli:"--team" jsonschema:"the team of a member"`
	Scope string `json:"scope,omitempty" cli:"--scope" enum:"project,user" jsonschema:"project, or user for all your projects"`
}

// Ref is the definition that is meant.
func (a DefinitionArgs) Ref() catalog.Ref {
	return catalog.Ref{Kind: a.Kind, Name: a.Name, Team: a.Team, Layer: a.Scope}
}

// EditArgs say what a definition is to hold.
type EditArgs struct {
	From string   `json:"from,omitempty" cli:"--from" is:"local" jsonschema:"a file, or -, with the whole definition"`
	Text string   `json:"text,omitempty" cli:"--text" is:"prose" jsonschema:"what follows the settings: the prompt, the roles or the steps"`
	Set  []string `json:"set,omitempty" cli:"--set" is:"prose" jsonschema:"a setting as KEY=VALUE, or KEY= to remove it; may be repeated"`

	content string // of From
}

func (a *EditArgs) complete(stdin io.Reader) error {
	if a.From == "" {
		return nil
	}
	name, data, err := readInput(a.From, stdin)
	a.content = string(data)
	if err == nil && strings.TrimSpace(a.content) == "" {
		err = fmt.Errorf("%s is empty", name)
	}
	return err
}

// Edit is the change that is meant.
func (a EditArgs) Edit() catalog.Edit {
	return catalog.Edit{Content: a.content, Body: a.Text, Set: a.Set}
}

// CreateArgs are the arguments of Create.
type CreateArgs struct {
	DefinitionArgs
	EditArgs
	Copy string `json:"copy,omitempty" cli:"--copy" jsonschema:"start from the definition of this name"`
}

// UpdateArgs are the arguments of Update.
type UpdateArgs struct {
	DefinitionArgs
	EditArgs
	Rename string `json:"rename,omitempty" cli:"--name" jsonschema:"a new name; references to it are renamed too"`
}

// DeleteArgs are the arguments of Delete.
type DeleteArgs struct {
	DefinitionArgs
	Force bool `json:"force,omitempty" cli:"--force" jsonschema:"even if others refer to it"`
}
