package server

import (
	"context"
	"fmt"
	"strings"
	"time"

	"pimux/sessions/api"
	"pimux/teams"
	"pimux/teams/graph"
	"pimux/teams/memory"
)

func (s *Server) finish(from caller, args api.FinishArgs) (api.Reply, error) {
	m := from.tool.member
	if err := m.sess.Finish(m.name, graph.Report{Summary: args.Summary, Handoff: args.Handoff, Blocked: args.Status == "blocked"}); err != nil {
		return api.Reply{}, err
	}
	return api.Reply{Text: "Recorded. If a message follows, act on it and call team_finish again.", Last: true}, s.commit(m.sess)
}

func (s *Server) revise(from caller, args api.ReviseArgs) (api.Reply, error) {
	m := from.tool.member
	text, err := m.sess.Revise(m.name, args.Member, args.Feedback, s.settings.Limits, time.Now())
	if err != nil {
		return api.Reply{}, err
	}
	m.yielding = true
	return api.Reply{Text: text, Last: true}, s.commit(m.sess)
}

func (s *Server) memory(_ context.Context, from caller, args api.MemoryArgs) (api.Reply, error) {
	var kept memory.Memory
	var def teams.Member
	if err := s.do(func() error {
		kept, def = memory.Of(s.project.Root, from.tool.member.sess.Team), from.tool.member.def
		return nil
	}); err != nil {
		return api.Reply{}, err
	}
	if args.Note == "" {
		notes, err := kept.Read()
		typed, typedErr := kept.Notes()
		if notes = strings.TrimSpace(notes + "\n\n" + memory.DescribeNotes(typed, memory.MaxInPrompt)); notes == "" {
			notes = "The memory is empty."
		}
		if err == nil && typedErr != nil {
			notes += "\n\nNot read: " + typedErr.Error()
		}
		return api.Reply{Text: notes}, err
	}
	if def.Memory != teams.ReadWrite {
		return api.Reply{}, fmt.Errorf("%s may only read the memory", def.Name)
	}
	return api.Reply{Text: "Noted."}, kept.Add(def.Name, args.Kind, args.Note, time.Now())
}

func (s *Server) ask(from caller, args api.AskArgs) (api.Reply, error) {
	m := from.tool.member
	if err := m.sess.Ask(m.name, args.Question, time.Now()); err != nil {
		return api.Reply{}, err
	}
	m.yielding = true
	return api.Reply{Text: "Asked. Stop here: the answer comes as a message.", Last: true}, s.commit(m.sess)
}
