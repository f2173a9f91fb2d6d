package sessions

import (
	"pimux/teams/graph"
)

// A Meter is what a member has used in all its conversations, and the model that it last had.
type Meter struct {
	Usage
	Model string `json:"model,omitempty"`
	// Lost is the part of Usage that no conversation holds any more, since it was not saved or is gone.
	Lost Usage `json:"lost,omitzero"`
}

// Measure takes what a member's Pi reports about its conversation. What was spent stays spent.
func (s *State) Measure(member string, conversation Usage, model string) {
	was := s.meters[member]
	meter := Meter{Model: model, Lost: was.Lost}
	if conversation.Tokens+was.Lost.Tokens < was.Tokens {
		meter.Lost = Usage{was.Tokens - conversation.Tokens, max(0, was.Cost-conversation.Cost)}
	}
	if meter.Usage = (Usage{conversation.Tokens + meter.Lost.Tokens, conversation.Cost + meter.Lost.Cost}); meter == was {
		return
	}
	if s.pending.Meters == nil {
		s.pending.Meters = map[string]Meter{}
	}
	if s.DefaultModel == "" && was.Model == "" && s.Launch(member).Model == "" {
		s.DefaultModel = model
	}
	if t := s.Graph.Active(member); t != nil && meter.Usage != was.Usage {
		s.Graph.Edit(t.ID, func(t *graph.Task) {
			t.Tokens += meter.Tokens - was.Tokens
			t.Cost += max(0, meter.Cost-was.Cost)
		})
	}
	s.meters[member], s.pending.Meters[member] = meter, meter
	if meter.Tokens > was.Tokens && meter.Cost == was.Cost {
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
