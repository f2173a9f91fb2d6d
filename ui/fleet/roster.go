package fleet

import (
	"cmp"
	"slices"

	"pimux/sessions/view"
	"pimux/ui/base"
	"pimux/ui/cells"
)

// A Navigator moves the selection, with all that follows from that on the screen.
type Navigator interface {
	// Select leaves the mode alone.
	Select(*Entry)
	// Open closes the views, and shows an entry in its OpenMode.
	Open(*Entry)
}

// A Roster is the entries of all sources as a list, with the person's selection, filter and folds.
type Roster struct {
	Sources []*Source
	// All starts with the first source's lead. Listed is what the filter and the folds leave of it.
	All, Listed []*Entry
	// Selected is an entry's ID. Only a Navigator changes it.
	Selected string
	// TaskInView, if set, gives the task that a view has selected, which may be no member's current one.
	TaskInView func() *view.Task

	byID   map[string]*Entry
	filter string
	// folded is by a team's ID, and seenAlerts has the key of the alert that the person has last looked at.
	folded     map[string]bool
	seenAlerts map[string]string
}

// NewRoster lists the sources, with the first one's lead selected.
func NewRoster(sources ...*Source) *Roster {
	r := &Roster{Sources: sources, folded: map[string]bool{}, seenAlerts: map[string]string{}}
	r.Build()
	r.Selected = r.Lead().ID
	return r
}

// Build makes the entries from the sources' states, and returns the former ones by ID.
func (r *Roster) Build() (former map[string]*Entry) {
	former = r.byID
	r.All = nil
	for _, s := range r.Sources {
		r.All = s.appendEntries(r.All)
	}
	r.byID = make(map[string]*Entry, len(r.All))
	for _, e := range r.All {
		r.byID[e.ID] = e
		e.Alert = alertOf(e)
		e.alertSeen = r.seenAlerts[e.ID] == e.Alert.key
	}
	r.list()
	return former
}

func (r *Roster) list() {
	r.Listed = nil
	var team *Entry
	teamListed := false
	for _, e := range r.All {
		if e.IsTeam() {
			team, teamListed = e, false
		}
		switch {
		case r.filter == "":
			if e.Member == nil || !r.folded[team.ID] {
				r.Listed = append(r.Listed, e)
			}
		case !e.IsTeam() && e.matches(r.filter):
			if e.Member != nil && !teamListed {
				r.Listed = append(r.Listed, team)
				teamListed = true
			}
			r.Listed = append(r.Listed, e)
		}
	}
}

func (e *Entry) matches(filter string) bool {
	texts := []string{e.Name, string(e.Status), cells.Word(string(e.Status))}
	if e.Member != nil {
		texts = append(texts, e.Member.Name, e.Member.Role, e.Task.ID, e.Session.Team, e.Session.ID)
	}
	if e.Guest != nil {
		texts = append(texts, "guest")
	}
	return cells.HasWords(filter, texts...)
}

// Filter is the words that each listed entry has.
func (r *Roster) Filter() string { return r.filter }

// SetFilter lists the entries with some words, whatever the folds.
func (r *Roster) SetFilter(text string) {
	r.filter = text
	r.list()
}

// Folded reports whether a team's members are left out.
func (r *Roster) Folded(team *Entry) bool { return r.folded[team.ID] && r.filter == "" }

// ToggleFold folds or unfolds a team, and clears the filter.
func (r *Roster) ToggleFold(team *Entry) {
	r.folded[team.ID] = !r.folded[team.ID]
	r.SetFilter("")
}

// Reveal undoes the filter or the fold that hides an entry.
func (r *Roster) Reveal(e *Entry) {
	if slices.Contains(r.Listed, e) {
		return
	}
	if e.Member != nil {
		delete(r.folded, r.TeamOf(e).ID)
	}
	r.SetFilter("")
}

// Find returns the entry with an ID, or nil.
func (r *Roster) Find(id string) *Entry { return r.byID[id] }

// Lead returns the first source's lead.
func (r *Roster) Lead() *Entry { return r.All[0] }

// Current returns the selected entry, or the lead if that has gone.
func (r *Roster) Current() *Entry { return cmp.Or(r.Find(r.Selected), r.Lead()) }

// TeamOf returns the entry of a team's or a member's session.
func (r *Roster) TeamOf(e *Entry) *Entry { return r.Find(e.Source.TeamID(e.Session.ID)) }

// Teams returns the entries of the sessions.
func (r *Roster) Teams() []*Entry { return Where(r.All, (*Entry).IsTeam) }

// Team returns the selected team, else the newest of the selected source, else nil.
func (r *Roster) Team() *Entry {
	current := r.Current()
	if current.Session != nil {
		return r.TeamOf(current)
	}
	return cmp.Or(Where(r.All, func(e *Entry) bool { return e.IsTeam() && e.Source == current.Source })...)
}

// TeamsInScope returns the selected team, or with none selected all of them.
func (r *Roster) TeamsInScope() []*Entry {
	if r.Current().Session != nil {
		return []*Entry{r.Team()}
	}
	return r.Teams()
}

// Task returns the task that a view has selected, else the selected member's, else nil.
func (r *Roster) Task() *view.Task {
	if r.TaskInView != nil {
		return r.TaskInView()
	}
	if e := r.Current(); e.Member != nil && e.Task.ID != "" {
		return e.Task
	}
	return nil
}

// Numbered returns the entries that have a pane, in the order of their numbers.
func (r *Roster) Numbered() []*Entry {
	lead := r.Lead()
	return append([]*Entry{lead}, Where(r.Listed, func(e *Entry) bool { return !e.IsTeam() && e.Schedule == nil && e != lead })...)
}

// Needy returns the entries that need the person, first those that stand still.
func (r *Roster) Needy() []*Entry {
	alerted := Where(r.All, func(e *Entry) bool { return e.NeedsYou() && !e.WaitsForYou() })
	return append(Where(r.All, (*Entry).WaitsForYou), alerted...)
}

// Unseen returns the entries that have ended since the person looked, and do not need them.
func (r *Roster) Unseen() []*Entry {
	return Where(r.All, func(e *Entry) bool { return e.Unseen && !e.NeedsYou() })
}

// SeeAlert notes that the person has an entry's alert in front of them.
func (r *Roster) SeeAlert(e *Entry) {
	if e.Alert.key != "" {
		r.seenAlerts[e.ID] = e.Alert.key
		e.alertSeen = true
	}
}

// WhyNoTeam is a base.Action's reason while there is no team at all.
func (r *Roster) WhyNoTeam() string {
	return base.Unless(r.Team() != nil, "There is no team yet: ask the lead for one")
}

// WhyNotInTeam is a base.Action's reason while neither a team nor a member is selected.
func (r *Roster) WhyNotInTeam() string {
	return base.Unless(r.Current().Session != nil, "Select a team or a member first")
}

// Step returns the entry that is so many after the selected one among some, going round.
func (r *Roster) Step(entries []*Entry, by int) *Entry {
	at := slices.IndexFunc(entries, func(e *Entry) bool { return e.ID == r.Selected })
	return entries[(at+by+len(entries))%len(entries)]
}

// Where returns the entries that pass a test.
func Where(entries []*Entry, keep func(*Entry) bool) (kept []*Entry) {
	for _, e := range entries {
		if keep(e) {
			kept = append(kept, e)
		}
	}
	return kept
}
