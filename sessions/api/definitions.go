package api

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"pimux/teams"
	"pimux/teams/catalog"
	"pimux/teams/memory"
)

// The commands that read definitions and keep notes. Their arguments are OnFiles.
var (
	List = define[ListArgs, Resources](Command{
		Name: "list", Group: GroupSetup, Who: Anyone, Tool: "team:list",
		Summary: "List the teams, workflows, agents and skills", Guide: "teams, workflows, agents",
	})
	Get = define[GetArgs, Resource](Command{
		Name: "get", Group: GroupSetup, Who: Anyone, Tool: "team:get",
		Summary: "Show a definition, where it comes from and what it shadows", Guide: "one definition",
	})
	Validate = define[ValidateArgs, Validation](Command{
		Name: "validate", Group: GroupSetup, Who: Anyone, Tool: "team:validate",
		Summary: "Report every problem in the definitions, by file and line", Guide: "check definitions",
	})
	Recommend = define[RecommendArgs, Ranking](Command{
		Name: "recommend", Group: GroupTeams, Who: Anyone, Tool: "team:recommend",
		Summary: "Rank the teams for a goal by their routing hints", Guide: "rank teams",
	})
	Charter = define[CharterArgs, CharterText](Command{
		Name: "charter", Group: GroupSetup, Who: Anyone,
		Summary: "Show the charter that every member is given",
	})
	CharterSet = define[CharterSetArgs, teams.Change](Command{
		Name: "charter set", Group: GroupSetup, Who: Anyone,
		Summary: "Replace the charter",
	})
	CharterAdd = define[CharterAddArgs, teams.Change](Command{
		Name: "charter add", Group: GroupSetup, Who: Anyone,
		Summary: "Add a paragraph to the charter",
	})
	Note = define[NoteArgs, Notes](Command{
		Name: "note", Group: GroupSetup, Who: Anyone,
		Summary: "Show the notes that every member is given",
	})
	NoteAdd = define[NoteAddArgs, teams.Change](Command{
		Name: "note add", Group: GroupSetup, Who: Anyone, Tool: "team:note",
		Summary: "Note a decision, interface, risk or handoff", Guide: "a lasting decision|interface|risk|handoff",
		Example: `pimux note add decision "Prices are whole cents"`,
	})
)

// OnFiles are arguments whose command needs only the project's files. The CLI runs it without a
// server, and the server runs it for the palette and the lead.
type OnFiles[R any] interface {
	Run(root string, who Who) (R, error)
}

// ListArgs are the arguments of List.
type ListArgs struct {
	Kind string `json:"resource,omitempty" cli:"[KIND]"`
}

// Run implements OnFiles.
func (a ListArgs) Run(root string, _ Who) (Resources, error) {
	all, err := catalog.Resources(root, a.Kind)
	return all, BadInput(err)
}

// GetArgs are the arguments of Get. One word alone is the name.
type GetArgs struct {
	Kind  string `json:"resource,omitempty" cli:"[KIND]"`
	Name  string `json:"name,omitempty" cli:"[NAME]"`
	Team  string `json:"team,omitempty" cli:"--team" jsonschema:"the team of a member"`
	Scope string `json:"scope,omitempty" cli:"--scope" tool:"-" enum:"project,user,built-in" jsonschema:"project, user or built-in (default: the one in use)"`
	// Agent and Workflow are pi-crew's way to give a kind and a name.
	Agent    string `json:"agent,omitempty" tool:"option"`
	Workflow string `json:"workflow,omitempty" tool:"option"`
}

// Run implements OnFiles.
func (a GetArgs) Run(root string, _ Who) (Resource, error) {
	switch {
	case a.Name != "":
	case a.Agent != "":
		a.Kind, a.Name = teams.KindAgent, a.Agent
	case a.Workflow != "":
		a.Kind, a.Name = teams.KindWorkflow, a.Workflow
	case a.Team != "" && cmp.Or(a.Kind, teams.KindTeam) == teams.KindTeam:
		a.Kind, a.Name, a.Team = teams.KindTeam, a.Team, ""
	case a.Kind != "":
		a.Kind, a.Name = "", a.Kind
	default:
		return Resource{}, Errorf(CodeInput, "NAME is missing; usage: pimux get [team|workflow|agent|member|skill] NAME")
	}
	r, err := catalog.Get(root, catalog.Ref{Kind: a.Kind, Name: a.Name, Team: a.Team, Layer: a.Scope})
	return Resource{r}, BadInput(err)
}

// ValidateArgs are the arguments of Validate.
type ValidateArgs struct {
	Path string `json:"path,omitempty" cli:"[PATH]"`
}

// Run implements OnFiles.
func (a ValidateArgs) Run(root string, _ Who) (Validation, error) {
	report, err := catalog.Validate(root, a.Path)
	return Validation{report}, BadInput(err)
}

// RecommendArgs are the arguments of Recommend.
type RecommendArgs struct {
	Goal string `json:"goal" cli:"GOAL...,stdin" is:"prose"`
}

// Run implements OnFiles.
func (a RecommendArgs) Run(root string, _ Who) (Ranking, error) {
	if strings.TrimSpace(a.Goal) == "" {
		return nil, Errorf(CodeInput, "the goal is empty")
	}
	return catalog.Recommend(root, a.Goal), nil
}

// ForTeam says whose charter or notes are meant.
type ForTeam struct {
	Team string `json:"team,omitempty" cli:"--team" jsonschema:"for this team (default: for every team of the project)"`
}

func (a ForTeam) memory(root string) (memory.Memory, error) {
	if a.Team == "" {
		return memory.Of(root, ""), nil
	}
	team, err := catalog.Get(root, catalog.Ref{Kind: teams.KindTeam, Name: a.Team})
	return memory.Of(root, team.Name), BadInput(err)
}

// CharterArgs are the arguments of Charter.
type CharterArgs struct{ ForTeam }

// Run implements OnFiles.
func (a CharterArgs) Run(root string, _ Who) (CharterText, error) {
	kept, err := a.memory(root)
	if err != nil {
		return CharterText{}, err
	}
	text, err := kept.Charter()
	return CharterText{text}, err
}

// CharterSetArgs are the arguments of CharterSet.
type CharterSetArgs struct {
	ForTeam
	Text string `json:"text" cli:"TEXT...,stdin" is:"prose"`
}

// Run implements OnFiles.
func (a CharterSetArgs) Run(root string, _ Who) (teams.Change, error) { return a.write(root, false) }

func (a CharterSetArgs) write(root string, add bool) (teams.Change, error) {
	kept, err := a.memory(root)
	if err != nil {
		return teams.Change{}, err
	}
	change, err := kept.SetCharter(a.Text, add, time.Now())
	return change, BadInput(err)
}

// CharterAddArgs are the arguments of CharterAdd.
type CharterAddArgs CharterSetArgs

// Run implements OnFiles.
func (a CharterAddArgs) Run(root string, _ Who) (teams.Change, error) {
	return CharterSetArgs(a).write(root, true)
}

// NoteArgs are the arguments of Note.
type NoteArgs struct{ ForTeam }

// Run implements OnFiles.
func (a NoteArgs) Run(root string, _ Who) (Notes, error) {
	kept, err := a.memory(root)
	if err != nil {
		return nil, err
	}
	notes, err := kept.Notes()
	return notes, BadInput(err)
}

// NoteAddArgs are the arguments of NoteAdd.
type NoteAddArgs struct {
	Kind string `json:"kind" cli:"KIND"`
	Text string `json:"text" cli:"TEXT...,stdin" is:"prose"`
	ForTeam
}

// Run implements OnFiles.
func (a NoteAddArgs) Run(root string, who Who) (teams.Change, error) {
	kept, err := a.memory(root)
	if err == nil && a.Kind == "" {
		err = fmt.Errorf("a note needs a kind: %s", strings.Join(memory.NoteKinds(), ", "))
	}
	author := "agent"
	if who == Person {
		author = "user"
	}
	if err == nil {
		err = kept.Add(author, a.Kind, a.Text, time.Now())
	}
	return teams.Change{Done: "Updated", Path: kept.NotesFile()}, BadInput(err)
}
