package sessions

import (
	"pimux/teams/graph"
)

// A Meter is what a member's Pi last reported about its conversation.
type Meter struct {
	Usage
	Model string `json:"model,omitempty"`
}

// Measure records a member's usage and model.
func (s *State) Measure(member string, meter Meter) {
	if s.meters[member] == meter {
		return
	}
	if s.pending.Meters == nil {
		s.pending.Meters = map[string]Meter{}
	}
	if s.DefaultModel == "" && s.meters[member].Model == "" && s.Launch(member).Model == "" {
		s.DefaultModel = meter.Model
	}
	if t, was := s.Graph.Active(member), s.meters[member]; t != nil && meter.Usage != was.Usage {
		s.Graph.Edit(t.ID, func(t *graph.Task) {
			t.Tokens += max(0, meter.Tokens-was.Tokens)
			t.Cost += max(0, meter.Cost-was.Cost)
		})
	}
	s.meters[member], s.pending.Meters[member] = meter, meter
	if meter.Tokens > 0 && meter.Cost == 0 {
		s.boundUnpriced(member)
	}
}

// Usage is the sum over all members.
func (s *State) Usage() Usage {
	var sum Usage
	for _, m := range s.Members {
		sum.Tokens += s.meters[m.Name].Tokens
		sum.Cost += s.meters[m.Name].Cost
	}
	return sum
}
