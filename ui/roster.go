package ui

import (
	"cmp"
	"slices"
	"strings"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/ui/cells"
)

// A roster is the fleet as a list, with the person's selection, filter and folds.
type roster struct {
	// all starts with the lead. listed is what the filter and the folds leave of it.
	all, listed []*entry
	byID        map[string]*entry
	// selected is an entry's id, and before is the one selected before it.
	selected, before string
	filter           string
	folded           map[string]bool
	// noticed has the key of the alert that the person has last looked at, by entry.
	noticed map[string]string
}

func (r *roster) build(fleet *api.Fleet) {
	r.all = nil
	if len(fleet.Panes) == 0 || fleet.Panes[0].Pane != api.LeadPane {
		absent := &api.Pane{Pane: api.LeadPane, Name: sessions.Lead, Exit: "is not running"}
		r.all = append(r.all, paneEntry(absent))
	}
	for i := range fleet.Panes {
		r.all = append(r.all, paneEntry(&fleet.Panes[i]))
	}
	for i := range fleet.Guests {
		r.all = append(r.all, guestEntry(&fleet.Guests[i]))
	}
	// The newest team is the one most likely to matter, so it sits under the lead.
	for i := range slices.Backward(fleet.Sessions) {
		r.all = append(r.all, teamEntries(&fleet.Sessions[i])...)
	}
	r.byID = make(map[string]*entry, len(r.all))
	for _, e := range r.all {
		r.byID[e.id], e.alert = e, alertOf(e)
		e.noticed = r.noticed[e.id] == e.alert.key
	}
	r.list()
}

func (r *roster) list() {
	r.listed = nil
	var team *entry // until one of its members is listed
	for _, e := range r.all {
		switch {
		case r.filter == "":
			if e.member == nil || !r.folded[e.session.ID] {
				r.listed = append(r.listed, e)
			}
		case e.isTeam():
			team = e
		case e.matches(r.filter):
			if team != nil {
				r.listed, team = append(r.listed, team), nil
			}
			r.listed = append(r.listed, e)
		}
	}
}

func (e *entry) matches(filter string) bool {
	texts := []string{e.name, e.status, cells.Word(e.status)}
	if e.member != nil {
		texts = append(texts, e.member.Name, e.member.Role, e.task.ID, e.session.Team, e.session.ID)
	}
	if e.guest != nil {
		texts = append(texts, "guest")
	}
	return hasWords(filter, texts...)
}

// hasWords reports whether each word of a filter is in one of the texts, in any letter case.
func hasWords(filter string, texts ...string) bool {
	text := strings.ToLower(strings.Join(texts, " "))
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(filter)), func(word string) bool { return !strings.Contains(text, word) })
}

func (r *roster) find(id string) *entry { return r.byID[id] }
func (r *roster) lead() *entry          { return r.all[0] }
func (r *roster) current() *entry       { return cmp.Or(r.find(r.selected), r.lead()) }

// reveal undoes the filter or fold that hides an entry.
func (r *roster) reveal(e *entry) {
	if slices.Contains(r.listed, e) {
		return
	}
	if r.filter = ""; e.member != nil {
		delete(r.folded, e.session.ID)
	}
	r.list()
}

// numbered returns the entries that have a pane, in the order of their numbers.
func (r *roster) numbered() []*entry {
	return append(r.all[:1:1], where(r.listed, func(e *entry) bool { return !e.isTeam() && !e.isLead() })...)
}

func where(entries []*entry, keep func(*entry) bool) []*entry {
	var kept []*entry
	for _, e := range entries {
		if keep(e) {
			kept = append(kept, e)
		}
	}
	return kept
}
