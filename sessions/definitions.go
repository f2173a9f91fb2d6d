package sessions

import "pimux/teams"

// Definitions returns those of the roles that steps can use, and of the members.
func (s *State) Definitions() []teams.Member {
	definitions := s.Roles()
	for _, m := range s.Members {
		definitions = append(definitions, m.Member)
	}
	return definitions
}
