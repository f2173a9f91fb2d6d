package sessions

import (
	"fmt"
	"strings"
	"time"

	"pimux/teams/graph"
)

// This file holds what follows a reply that stopped at the model's limit of output tokens.

// maxContinuations bounds the replies in a row that are cut off and continued.
const maxContinuations = 3

const continuePrompt = "Your reply was cut off at the limit of output tokens. Go on from where it broke off, without repeating " +
	"what you wrote, and think less at length if that used up the limit. End with team_finish."

// WholeText returns a member's last text, after those that it continues.
func (s *State) WholeText(member, text string) string {
	t := s.Graph.Active(member)
	if t == nil || t.Progress.CutText == "" {
		return text
	}
	return strings.TrimSpace(t.Progress.CutText + "\n" + text)
}

// continueReply has a member go on with a reply that was cut off. text is all of it so far.
func (s *State) continueReply(t *graph.Task, text string, limits Limits, now time.Time) {
	if t.Progress.Cuts == maxContinuations {
		why := fmt.Sprintf("%d replies in a row were cut off at the model's limit of output tokens", maxContinuations+1)
		s.Graph.Edit(t.ID, func(t *graph.Task) { t.Progress.Cuts = 0 })
		s.giveUpModel(t, why, true, limits, now)
		return
	}
	s.Graph.Edit(t.ID, func(t *graph.Task) {
		t.Progress.Cuts++
		t.Progress.CutText = Clip(text, MaxText)
	})
	s.Note(EventRetry, t.Member, "its reply was cut off at the limit of output tokens, and it goes on")
	s.notify(t.Member, continuePrompt, now)
}

// forgetCuts follows a reply that was no continuation of a text, or was the end of one.
func (s *State) forgetCuts(t *graph.Task) {
	if t.Progress.Cuts > 0 || t.Progress.CutText != "" {
		s.Graph.Edit(t.ID, func(t *graph.Task) { t.Progress.Cuts, t.Progress.CutText = 0, "" })
	}
}
