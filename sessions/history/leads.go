package history

import (
	"cmp"

	"pimux/sessions"
	"pimux/sessions/transcript"
)

// AddLeads counts what the lead and the guests have spent themselves, as store.Store.LeadCharges
// returns it. They are one more row among the sessions, the members and the roles.
func (s *Stats) AddLeads(charges sessions.Charges, err error) {
	if err != nil {
		s.Problems = append(s.Problems, sessions.Lead+": "+err.Error())
	}
	if len(charges) == 0 {
		return
	}
	lead := Row{Name: sessions.Lead}
	members, roles, models := tableOf(s.Members), tableOf(s.Roles), tableOf(s.Models)
	for _, c := range charges {
		usage := transcript.Usage{
			Input: c.Input, Output: c.Output, CacheRead: c.CacheRead, CacheWrite: c.CacheWrite,
			Tokens: c.Tokens, Cost: c.Cost, Notional: c.Notional, Turns: c.Turns, Estimated: c.Estimated,
		}
		model := cmp.Or(c.Model, transcript.Unattributed)
		for _, row := range []*Row{&s.Total, &lead, members.row(lead.Name), roles.row(lead.Name), models.row(model)} {
			row.Add(usage)
		}
	}
	s.Sessions = append(s.Sessions, lead)
	s.Members, s.Roles, s.Models = members.sorted(), roles.sorted(), models.sorted()
}

func tableOf(rows []Row) table {
	t := table{}
	for _, row := range rows {
		t[row.Name] = &row
	}
	return t
}

// Estimated names the members whose figures rest on an estimate.
func (s *Stats) Estimated() (names []string) {
	for _, row := range s.Members {
		if row.Estimated {
			names = append(names, row.Name)
		}
	}
	return names
}
