package server

import (
	"slices"

	"pimux/sessions"
	"pimux/sessions/agent"
	"pimux/sessions/api"
	"pimux/teams/graph"
)

// An Observer is told of each transaction that has changed something, once that is saved. It runs
// on the loop, and may read the Tx and give it Work, but changes no session.
type Observer func(*Tx, Commit)

// A Commit is what a transaction came to. Each event is in exactly one.
type Commit struct {
	Sessions []SessionChange
	// Charges are what leads have spent.
	Charges sessions.Charges
	// Needs are the leads that have come to need the person.
	Needs []LeadNeed
}

// A SessionChange is what a transaction did to a session.
type SessionChange struct {
	*Session
	Entries []sessions.Entry
	Used    sessions.Usage
	Ended   bool
	// Needy are the tasks that have come to need the person.
	Needy []string
}

// A LeadNeed is what a lead waits for the person for.
type LeadNeed struct {
	api.Need
	Env []string
}

// A standing is as much of a session as tells what a later commit has changed.
type standing struct {
	running bool
	feed    int
	usage   sessions.Usage
	needs   map[string]graph.Pause // by task
}

// silent stands among the pauses for a member that gives no sign of life.
const silent graph.Pause = "silent"

func (tx *Tx) observe(commit *Commit, settled []*Session) {
	for _, sess := range settled {
		if sess != tx.fleet.outside {
			commit.Sessions = append(commit.Sessions, sess.observe())
		}
	}
	for _, l := range tx.Leads() {
		need := needOf(l)
		if need != "" && need != tx.fleet.leadNeeds[l] {
			commit.Needs = append(commit.Needs, LeadNeed{api.Need{Who: l.Name, Reason: need}, l.Env})
		}
		tx.fleet.leadNeeds[l] = need
	}
}

func needOf(l *agent.Lead) string {
	if l.Silent && l.Paused == "" {
		return "silent since " + l.LastActive.Format("15:04")
	}
	return l.Paused
}

func (sess *Session) observe() SessionChange {
	was := sess.observed
	now := standing{running: sess.Running(), feed: sess.FeedLen(), usage: sess.Usage(), needs: map[string]graph.Pause{}}
	change := SessionChange{Session: sess, Entries: sess.Feed(was.feed), Used: now.usage.Since(was.usage), Ended: was.running && !now.running}
	for _, t := range slices.Concat(sess.Graph.Actives(), sess.Graph.Held()) {
		switch {
		case t.Status == graph.Waiting:
			now.needs[t.ID] = graph.PauseHold
		case t.Status == graph.NeedsInput:
			now.needs[t.ID] = t.Progress.Pause
		case sess.Agent(t.Member).Silent:
			now.needs[t.ID] = silent
		}
		if need := now.needs[t.ID]; need != "" && need != was.needs[t.ID] {
			change.Needy = append(change.Needy, t.ID)
		}
	}
	sess.observed = now
	return change
}
