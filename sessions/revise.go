package sessions

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"pimux/teams/graph"
)

// Revisions are the requests for a revision that one reply of a member has made. Together they are one round.
type Revisions struct {
	// Task is the member's own, which is no longer active once the first request is granted.
	Task    string
	granted []revision
}

type revision struct{ task, reason string }

// Revise takes a member's request that another redo its finished task, and adds it to the earlier requests of the
// same reply. It returns what to tell the requester, whose own task waits from then on.
func (s *State) Revise(from, to, feedback string, reply *Revisions, limits Limits, now time.Time) (string, error) {
	own := s.Graph.Active(from)
	if reply.Task != "" {
		own = s.Graph.Get(reply.Task)
	}
	if own == nil || !own.Status.Open() {
		return "", ErrNoTask
	}
	if err := checkText("the feedback", feedback); err != nil {
		return "", err
	}
	target, err := s.findRevisable(own, to)
	if err != nil {
		return "", err
	}
	const usedUp = "You have used all revision rounds. A person will decide; stop here."
	first := reply.Task == ""
	reply.Task = own.ID
	switch {
	case first:
		if !s.sendBack(own, target, feedback, limits, now) {
			return usedUp, nil
		}
	case len(reply.granted) == 0:
		more := fmt.Sprintf("; and from %s: %s", target.Member, Clip(feedback, 2000))
		s.Graph.Edit(own.ID, func(t *graph.Task) {
			t.Undecided += more
			t.Reason += more
		})
		return usedUp, nil
	default:
		s.sendBackToo(own, target, feedback, reply.granted, limits, now)
	}
	reply.granted = append(reply.granted, revision{target.ID, revisionReason(own, feedback, limits)})
	return fmt.Sprintf("%s will revise its work. Stop here: you get your task again once that is done.", target.Member), nil
}

// findRevisable returns a member's latest task, or the task of that id, on which own builds. Only work upstream can
// be revised: the requester then runs again and sees the outcome.
func (s *State) findRevisable(own *graph.Task, name string) (*graph.Task, error) {
	name = strings.TrimPrefix(strings.TrimSpace(name), "@")
	upstream := map[string]bool{}
	for queue := slices.Clone(own.DependsOn); len(queue) > 0; queue = queue[1:] {
		if id := queue[0]; !upstream[id] {
			upstream[id] = true
			queue = append(queue, s.Graph.Get(id).DependsOn...)
		}
	}
	var byID *graph.Task
	var members []string
	for _, t := range slices.Backward(s.Graph.Tasks()) {
		if !upstream[t.ID] {
			continue
		}
		if strings.EqualFold(t.Member, name) {
			return t, nil
		}
		if t.ID == name {
			byID = t
		}
		members = append(members, t.Member)
	}
	if byID != nil {
		return byID, nil
	}
	slices.Sort(members)
	choice := "you depend on nobody"
	if len(members) > 0 {
		choice = "you can ask " + Clip(strings.Join(slices.Compact(members), ", "), 400)
	}
	return nil, fmt.Errorf("your task does not depend on a finished task of %s, so you cannot ask it for a revision; %s", name, choice)
}

func revisionReason(own *graph.Task, feedback string, limits Limits) string {
	return fmt.Sprintf("%s asks for a revision (round %d of %d):\n\n%s", own.Member, own.Revisions, rounds(own, limits), feedback)
}

// sendBackToo is sendBack within a round that has begun, so the target may be waiting or at work already.
func (s *State) sendBackToo(own, target *graph.Task, feedback string, granted []revision, limits Limits, now time.Time) {
	s.Note(EventCheck, own.Member, fmt.Sprintf("sends %s back: %s", target.ID, feedback))
	reason := revisionReason(own, feedback, limits)
	switch {
	case target.Status.Active():
		s.post(Message{Kind: KindChat, From: own.Member, To: target.Member, Text: "Revise this too:\n\n" + feedback}, now)
		return
	case target.Status.Finished():
		s.regive(target, reason)
		s.setDraft(target.ID, nil)
		s.reopen(target, now)
	}
	// Reopening gives each task downstream a new reason, in place of the feedback that it may not have read yet.
	for _, r := range append(slices.Clone(granted), revision{target.ID, reason}) {
		if t := s.Graph.Get(r.task); t.Status == graph.Waiting && !strings.Contains(t.Reason, r.reason) {
			s.Graph.Edit(t.ID, func(t *graph.Task) { t.Reason = strings.TrimSpace(t.Reason + "\n\n" + r.reason) })
		}
	}
}
