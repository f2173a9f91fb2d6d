package sessions

import (
	"math"
	"time"

	"pimux/teams/graph"
)

// Usage is what a conversation has consumed, counted as Pi counts it.
type Usage struct {
	Tokens int64   `json:"tokens"`
	Cost   float64 `json:"cost"`
	// Notional is the part of Cost that a subscription covers, and Unpriced the part of Tokens that has no price.
	Notional float64 `json:"notional,omitempty"`
	Unpriced int64   `json:"unpriced,omitempty"`
	// Estimated says that a model reported no usage, so some of this is worked out from the length of the text.
	Estimated bool `json:"estimated,omitempty"`
}

// A Meter is what a member has used in all its conversations, and the model that it last had.
type Meter struct {
	Usage
	Model string `json:"model,omitempty"`
	// Lost is the part of Usage that no conversation holds any more, since it was not saved or is gone.
	Lost Usage `json:"lost,omitzero"`
	// Shell is the part that Pis in the member's shell have used.
	Shell Usage `json:"shell,omitzero"`
}

// Measure takes what a member's Pi reports about its conversation. What was spent stays spent.
func (s *State) Measure(member string, conversation Usage, model string) {
	was := s.meters[member]
	meter := Meter{Model: model, Lost: was.Lost, Shell: was.Shell}
	if own := was.Since(was.Shell); conversation.Tokens+was.Lost.Tokens < own.Tokens {
		meter.Lost = own.Since(conversation)
	}
	meter.Usage = conversation.Plus(meter.Lost).Plus(meter.Shell)
	if meter.Tokens == was.Tokens && math.Abs(meter.Cost-was.Cost) < 1e-9 { // the same sum, added in another order
		meter.Usage = was.Usage
	}
	if meter == was {
		return
	}
	if s.DefaultModel == "" && was.Model == "" && s.Launch(member).Model == "" {
		s.DefaultModel = model
	}
	s.setMeter(member, meter)
}

// MeasureShell adds what a Pi in a member's shell has used.
func (s *State) MeasureShell(member string, used Usage) {
	meter := s.meters[member]
	meter.Usage = meter.Plus(used)
	meter.Shell = meter.Shell.Plus(used)
	s.setMeter(member, meter)
}

func (s *State) setMeter(member string, meter Meter) {
	was, total := s.meters[member], s.Usage()
	if s.pending.Meters == nil {
		s.pending.Meters = map[string]Meter{}
	}
	if t := s.Graph.Active(member); t != nil && meter.Usage != was.Usage {
		used := meter.Since(was.Usage)
		s.Graph.Edit(t.ID, func(t *graph.Task) {
			t.Tokens += meter.Tokens - was.Tokens
			t.Cost += used.Cost
			t.Notional += used.Notional
			t.Unpriced += used.Unpriced
		})
	}
	s.meters[member], s.pending.Meters[member] = meter, meter
	s.noteUnbilled(member, total)
}

// WhyNotSpend says why a Pi in a member's shell may not ask its model, or returns "".
func (s *State) WhyNotSpend(member string, now time.Time) string {
	t := s.Graph.Active(member)
	if t == nil {
		return "the task of " + member + " has ended"
	}
	return s.overBudget(t, now)
}

// Meter returns what a member has used.
func (s *State) Meter(member string) Meter { return s.meters[member] }

// Usage is the sum over all members.
func (s *State) Usage() (sum Usage) {
	for _, m := range s.Members {
		sum = sum.Plus(s.meters[m.Name].Usage)
	}
	return sum
}
