package command

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"pimux/sessions/api"
	"pimux/sessions/server"
	"pimux/teams"
	"pimux/teams/catalog"
	"pimux/teams/memory"
)

// catalogFiles reads a project's definitions, and keeps its charters and notes.
type catalogFiles struct{ root string }

func (h catalogFiles) route(r *server.Routes) {
	r.Plain(api.List, h.list)
	r.Plain(api.Get, h.get)
	r.Plain(api.Validate, h.validate)
	r.Plain(api.Recommend, h.recommend)
	r.Plain(api.Charter, h.charter)
	r.Plain(api.CharterSet, h.charterSet)
	r.Plain(api.CharterAdd, h.charterAdd)
	r.Plain(api.Note, h.note)
	r.Handle(api.NoteAdd, h.noteAdd)
}

func (h catalogFiles) list(_ context.Context, a api.ListArgs) (api.Resources, error) {
	all, err := catalog.Resources(h.root, a.Kind)
	return all, api.BadInput(err)
}

func (h catalogFiles) get(_ context.Context, a api.GetArgs) (api.Resource, error) {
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
		return api.Resource{}, api.Errorf(api.CodeInput, "NAME is missing; usage: pimux get [team|workflow|agent|member|skill] NAME")
	}
	r, err := catalog.Get(h.root, catalog.Ref{Kind: a.Kind, Name: a.Name, Team: a.Team, Layer: a.Scope})
	return api.Resource{Resource: r}, api.BadInput(err)
}

func (h catalogFiles) validate(_ context.Context, a api.ValidateArgs) (api.Validation, error) {
	report, err := catalog.Validate(h.root, a.Path)
	return api.Validation{Report: report}, api.BadInput(err)
}

func (h catalogFiles) recommend(_ context.Context, a api.RecommendArgs) (api.Ranking, error) {
	if strings.TrimSpace(a.Goal) == "" {
		return nil, api.Errorf(api.CodeInput, "the goal is empty")
	}
	return catalog.Recommend(h.root, a.Goal), nil
}

func (h catalogFiles) memory(a api.ForTeam) (memory.Memory, error) {
	if a.Team == "" {
		return memory.Of(h.root, ""), nil
	}
	team, err := catalog.Get(h.root, catalog.Ref{Kind: teams.KindTeam, Name: a.Team})
	return memory.Of(h.root, team.Name), api.BadInput(err)
}

func (h catalogFiles) charter(_ context.Context, a api.CharterArgs) (api.CharterText, error) {
	kept, err := h.memory(a.ForTeam)
	if err != nil {
		return api.CharterText{}, err
	}
	text, err := kept.Charter()
	return api.CharterText{Text: text}, err
}

func (h catalogFiles) charterSet(_ context.Context, a api.CharterSetArgs) (teams.Change, error) {
	return h.writeCharter(a, false)
}

func (h catalogFiles) writeCharter(a api.CharterSetArgs, add bool) (teams.Change, error) {
	kept, err := h.memory(a.ForTeam)
	if err != nil {
		return teams.Change{}, err
	}
	change, err := kept.SetCharter(a.Text, add, time.Now())
	return change, api.BadInput(err)
}

func (h catalogFiles) charterAdd(_ context.Context, a api.CharterAddArgs) (teams.Change, error) {
	return h.writeCharter(api.CharterSetArgs(a), true)
}

func (h catalogFiles) note(_ context.Context, a api.NoteArgs) (api.Notes, error) {
	kept, err := h.memory(a.ForTeam)
	if err != nil {
		return nil, err
	}
	notes, err := kept.Notes()
	return notes, api.BadInput(err)
}

func (h catalogFiles) noteAdd(_ context.Context, from server.Caller, a api.NoteAddArgs) (teams.Change, error) {
	kept, err := h.memory(a.ForTeam)
	if err == nil && a.Kind == "" {
		err = fmt.Errorf("a note needs a kind: %s", strings.Join(memory.NoteKinds(), ", "))
	}
	author := "agent"
	if from.Who == api.Person {
		author = "user"
	}
	if err == nil {
		err = kept.Add(author, a.Kind, a.Text, time.Now())
	}
	return teams.Change{Done: "Updated", Path: kept.NotesFile()}, api.BadInput(err)
}
