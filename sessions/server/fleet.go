package server

import (
	"runtime"
	"slices"
	"time"

	"pimux/sessions"
	"pimux/sessions/agent"
	"pimux/sessions/api"
	"pimux/sessions/reserve"
)

// A fleet is all that a server knows. One goroutine owns it, and it changes only in a Tx.
type fleet struct {
	project  api.Project
	settings Settings
	sessions []*Session // oldest first
	// outside holds the messages and the feed of agents that are in no team, once it is needed.
	outside     *Session
	openOutside func(time.Time) (*sessions.State, Journal, error)
	// leads has the agent of the lead's pane first, and then the guests.
	leads        []*agent.Lead
	leadLauncher Launcher
	leadNeeds    map[*agent.Lead]string
	accounts     *agent.Accounts
	providers    *agent.Providers
	// starting counts the members' Pis that are loading.
	starting int

	reservations reserve.Table[*agent.Agent]
	taskPaths    map[*agent.Agent]*taskPaths

	links    *links
	services map[string]Service
	cue      api.Cue
	screens  int
	// version rises with every change that a client could see.
	version uint64
}

// A Service is a part of the server that keeps its own state, such as the schedules. This is what
// the fleet knows of it.
type Service struct {
	// Busy keeps the server up, and Linger is how long it stays up once nothing is.
	Busy   bool
	Linger time.Duration
	// Needs are what waits for the person, and Panes what runs.
	Needs []api.Need
	Panes []api.Pane
}

func newFleet(project api.Project, settings Settings, openOutside func(time.Time) (*sessions.State, Journal, error)) *fleet {
	return &fleet{
		project: project, settings: settings, openOutside: openOutside, version: 1,
		leads: []*agent.Lead{agent.NewLead()}, leadNeeds: map[*agent.Lead]string{}, accounts: agent.OpenAccounts(nil),
		providers: agent.OpenProviders(nil),
		taskPaths: map[*agent.Agent]*taskPaths{}, services: map[string]Service{}, links: newLinks(),
	}
}

// takeUp restores what the outside session keeps about the project as a whole.
func (f *fleet) takeUp(outside *Session) {
	f.accounts = agent.OpenAccounts(outside.Spending().Unattended)
	f.providers = agent.OpenProviders(outside.ProviderLimits())
}

// world is the fleet as an agent sees it.
func (f *fleet) world(now time.Time) *agent.World {
	f.accounts.Limit = f.settings.Unattended
	return &agent.World{
		Settings: f.settings.Settings, Now: now, Accounts: f.accounts, Providers: f.providers, Leads: f.leads,
		Starting: f.starting, MaxStarting: 2 * runtime.NumCPU(),
		Sessions: func(yield func(*agent.Session) bool) {
			for _, sess := range f.mailboxes() {
				if !yield(sess.Session) {
					return
				}
			}
		},
	}
}

// mailboxes returns the sessions that may hold messages for a lead or a guest.
func (f *fleet) mailboxes() []*Session {
	if f.outside == nil {
		return f.sessions
	}
	return append(slices.Clip(f.sessions), f.outside)
}

// busy reports whether the server must stay up.
func (f *fleet) busy() bool {
	for _, service := range f.services {
		if service.Busy {
			return true
		}
	}
	return f.leads[0].Phase.Alive() || slices.ContainsFunc(f.sessions, (*Session).inUse)
}

// wakeAt is when something is due although nothing happens, or zero.
func (f *fleet) wakeAt() (at time.Time) {
	for _, sess := range f.mailboxes() {
		at = earlier(earlier(at, sess.wakeAt), sess.snapshotAt)
	}
	for _, l := range f.leads {
		at = earlier(at, l.WakeAt)
	}
	return at
}

// earlier takes the zero time as never.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

func due(at, now time.Time) bool { return !at.IsZero() && !at.After(now) }
