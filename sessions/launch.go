package sessions

import (
	"cmp"

	"pimux/teams"
)

// Launch is the definition that a member's Pi needs for its present or next task. A task that plans
// or checks is neither held, reviewed nor verified as writing is, so it cannot write.
func (s *State) Launch(member string) teams.Member {
	def, t := s.Member(member).Member, s.Graph.Current(member)
	if t == nil {
		return def
	}
	if !works(t) {
		def = def.ReadOnly()
	}
	def.Plans, def.Model = t.Plans, cmp.Or(t.Fallback, t.Model, def.Model)
	if teams.NamesThinking(def.Model) {
		def.Thinking = ""
	}
	return def
}

// ModelToRestore is the model for a Pi that is launched without one, if it needs any. Pi would keep the last
// model of the conversation, which may have been one task's own or a fallback.
func (s *State) ModelToRestore(member string) string {
	if last := s.meters[member].Model; last == "" || last == s.DefaultModel {
		return ""
	}
	return s.DefaultModel
}

// LacksDefaultModel reports whether a member's next Pi needs a DefaultModel that is not known yet.
func (s *State) LacksDefaultModel(member string) bool {
	return s.DefaultModel == "" && s.meters[member].Model != "" && s.Launch(member).Model == ""
}
