package server

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"pimux/sessions"
	"pimux/sessions/agent"
	"pimux/sessions/view"
	"pimux/teams/graph"
)

// widgetLines bounds a guest's widget.
const widgetLines = 8

// Lead returns the agent of the lead's pane, which may have no process.
func (tx *Tx) Lead() *agent.Lead { return tx.fleet.leads[0] }

// Leads returns the lead, if it is live, and the guests.
func (tx *Tx) Leads() []*agent.Lead {
	return slices.DeleteFunc(slices.Clone(tx.fleet.leads), func(l *agent.Lead) bool { return !l.Live() })
}

// LeadOf returns the Pi that has an owner's session open, or nil.
func (tx *Tx) LeadOf(owner string) *agent.Lead { return tx.World().LeadOf(owner) }

// LeadFor returns the Pi from which a session's members take their model and their trust.
func (tx *Tx) LeadFor(owner string) *agent.Lead { return cmp.Or(tx.LeadOf(owner), tx.Lead()) }

// Owned returns the held sessions of a lead's conversation.
func (tx *Tx) Owned(l *agent.Lead) []*Session {
	if tx.LeadOf(l.Owner) != l { // another Pi has the same session open
		return nil
	}
	return slices.DeleteFunc(tx.Sessions(), func(sess *Session) bool { return sess.Owner != l.Owner })
}

// StartLead launches the Pi of the lead's pane, which must have none.
func (tx *Tx) StartLead(with Launcher, start agent.Start) {
	tx.fleet.leadLauncher, start.Env = with, with.Env
	tx.Step(tx.Lead().Agent, start)
}

// Agents returns every agent of the project.
func (tx *Tx) Agents() (agents []*agent.Agent) {
	for _, l := range tx.fleet.leads {
		agents = append(agents, l.Agent)
	}
	for _, sess := range tx.fleet.sessions {
		agents = append(agents, sess.Agents()...)
	}
	return agents
}

func (tx *Tx) admit(join agent.Join, env []string) *agent.Agent {
	guest := agent.NewGuest(guestName(join.Session, tx.fleet.leads), join.PID, env)
	tx.fleet.leads = append(tx.fleet.leads, guest)
	tx.NoteOutside(sessions.EventJoin, guest.Name, "from another terminal")
	return guest.Agent
}

func (tx *Tx) dismiss(guest *agent.Lead) {
	tx.Step(guest.Agent, agent.Exited{})
	tx.Unreserve(guest.Agent)
	tx.fleet.leads = slices.DeleteFunc(tx.fleet.leads, func(other *agent.Lead) bool { return other == guest })
	delete(tx.fleet.leadNeeds, guest)
	tx.NoteOutside(sessions.EventLeave, guest.Name, "")
}

// guestName follows from the Pi session, so that it is the same after a /reload or a restart.
func guestName(session string, present []*agent.Lead) string {
	adjectives := strings.Fields("amber brave brisk calm clever eager fleet gentle golden keen lucky mellow nimble quiet swift vivid")
	nouns := strings.Fields("badger crane falcon fox heron ibis lark lynx marten moth otter owl puffin raven seal wren")
	sum := sha256.Sum256([]byte(session))
	base := adjectives[int(sum[0])%len(adjectives)] + "-" + nouns[int(sum[1])%len(nouns)]
	name := base
	for n := 2; slices.ContainsFunc(present, func(l *agent.Lead) bool { return l.Name == name }); n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	return name
}

// display is what a lead's Pi is to show. A guest has no sidebar beside it, and gets the fleet in a few lines.
func (tx *Tx) display(l *agent.Lead) agent.Display {
	var pause []string
	if why := cmp.Or(l.Paused, l.Waits); why != "" {
		pause = []string{"pimux " + why}
	}
	if !l.Guest() {
		return agent.Display{FleetKeys: tx.Screens() > 0 && len(tx.fleet.sessions) > 0, Widget: pause}
	}
	lines := append([]string{"pimux · you are " + l.Name}, pause...)
	var others []string
	for _, other := range tx.Leads() {
		if other != l {
			others = append(others, other.Name)
		}
	}
	if len(others) > 0 {
		lines[0] += " · also here: " + strings.Join(others, ", ")
	}
	for _, sess := range tx.Owned(l) {
		if sess.Running() {
			lines = append(lines, progressLines(tx.View(sess, view.Brief))...)
		}
	}
	if len(lines) > widgetLines {
		lines = append(lines[:widgetLines-1], "… `pimux` in any terminal shows the rest")
	}
	return agent.Display{Widget: lines}
}

func progressLines(v view.Session) []string {
	lines := []string{v.Headline()}
	for i := range v.Tasks {
		if t := &v.Tasks[i]; t.Status.Active() {
			mark := map[graph.Status]string{graph.Running: "◐", graph.NeedsInput: "! needs you:"}[t.Status]
			lines = append(lines, fmt.Sprintf("  %s %s %s", mark, t.ID, sessions.Clip(sessions.OneLine(v.Doing(t)), 80)))
		}
	}
	return lines
}
