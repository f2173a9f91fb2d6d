package api

import "pimux/teams"

// The commands that read definitions and keep notes. They need no server.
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

// ListArgs are the arguments of List.
type ListArgs struct {
	Kind string `json:"resource,omitempty" cli:"[KIND]"`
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

// ValidateArgs are the arguments of Validate.
type ValidateArgs struct {
	Path string `json:"path,omitempty" cli:"[PATH]"`
}

// RecommendArgs are the arguments of Recommend.
type RecommendArgs struct {
	Goal string `json:"goal" cli:"GOAL...,stdin" is:"prose"`
}

// ForTeam says whose charter or notes are meant.
type ForTeam struct {
	Team string `json:"team,omitempty" cli:"--team" jsonschema:"for this team (default: for every team of the project)"`
}

// CharterArgs are the arguments of Charter.
type CharterArgs struct{ ForTeam }

// CharterSetArgs are the arguments of CharterSet.
type CharterSetArgs struct {
	ForTeam
	Text string `json:"text" cli:"TEXT...,stdin" is:"prose"`
}

// CharterAddArgs are the arguments of CharterAdd.
type CharterAddArgs CharterSetArgs

// NoteArgs are the arguments of Note.
type NoteArgs struct{ ForTeam }

// NoteAddArgs are the arguments of NoteAdd.
type NoteAddArgs struct {
	Kind string `json:"kind" cli:"KIND"`
	Text string `json:"text" cli:"TEXT...,stdin" is:"prose"`
	ForTeam
}
