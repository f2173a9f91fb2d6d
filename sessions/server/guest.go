package server

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/teams/graph"
)

// A guest is a lead without a pane: a plain Pi in another terminal, which lasts as long as its
// connection.

// widgetLines bounds a guest's widget.
const widgetLines = 8

func (s *Server) admit(join api.Join) *agent {
	l := &lead{server: s, name: s.guestName(join.Session)}
	l.role, l.alive = l, true
	s.guests = append(s.guests, l)
	s.noteOutside(sessions.EventJoin, l.name, "from another terminal")
	return &l.agent
}

func (s *Server) dismiss(l *lead) {
	l.alive = false
	s.releaseAll(&l.agent)
	s.guests = slices.DeleteFunc(s.guests, func(other *lead) bool { return other == l })
	s.noteOutside(sessions.EventLeave, l.name, "")
}

// reclaim gives a guest the reservations that it had before a /reload, or from a server that has gone.
func (s *Server) reclaim(a *agent, held []api.Claim) (lost string) {
	var errs []error
	for _, c := range held {
		errs = append(errs, s.claim(a, []string{c.Path}, c.Reason))
	}
	if err := errors.Join(errs...); err != nil {
		return "pimux could not renew a reservation: " + err.Error()
	}
	return ""
}

func (s *Server) claimsOf(a *agent) (held []api.Claim) {
	for _, r := range s.reservations.Of(a) {
		path := r.Text
		if !filepath.IsAbs(path) {
			path = s.project.Root + "/" + path
		}
		held = append(held, api.Claim{Path: path, Reason: r.Reason})
	}
	return held
}

// guestName follows from the Pi session, so that it is the same after a /reload or a restart.
func (s *Server) guestName(session string) string {
	adjectives := strings.Fields("amber brave brisk calm clever eager fleet gentle golden keen lucky mellow nimble quiet swift vivid")
	nouns := strings.Fields("badger crane falcon fox heron ibis lark lynx marten moth otter owl puffin raven seal wren")
	sum := sha256.Sum256([]byte(session))
	base := adjectives[int(sum[0])%len(adjectives)] + "-" + nouns[int(sum[1])%len(nouns)]
	name := base
	for n := 2; s.guestNamed(name) != nil; n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	return name
}

func (s *Server) guestNamed(name string) *lead {
	if i := slices.IndexFunc(s.guests, func(l *lead) bool { return strings.EqualFold(l.name, name) }); i >= 0 {
		return s.guests[i]
	}
	return nil
}

func (l *lead) guest() bool { return l.name != sessions.Lead }

// widget is the fleet in a few lines, for a Pi that has no sidebar beside it. Any lead is told there that it is paused.
func (l *lead) widget() []string {
	var pause []string
	if why := l.pause(); why != "" {
		pause = []string{"pimux " + why}
	}
	if !l.guest() {
		return pause
	}
	lines := append([]string{"pimux · you are " + l.name}, pause...)
	var others []string
	for _, other := range l.server.leads() {
		if other != l {
			others = append(others, other.name)
		}
	}
	if len(others) > 0 {
		lines[0] += " · also here: " + strings.Join(others, ", ")
	}
	for _, sess := range l.owned() {
		if !sess.Running() {
			continue
		}
		v := l.server.view(sess, sessions.Brief)
		lines = append(lines, v.Headline())
		for i := range v.Tasks {
			if t := &v.Tasks[i]; t.Status.Active() {
				mark := map[graph.Status]string{graph.Running: "◐", graph.NeedsInput: "! needs you:"}[t.Status]
				lines = append(lines, fmt.Sprintf("  %s %s %s", mark, t.ID, sessions.Clip(sessions.OneLine(v.Doing(t)), 80)))
			}
		}
	}
	if len(lines) > widgetLines {
		lines = append(lines[:widgetLines-1], "… `pimux` in any terminal shows the rest")
	}
	return lines
}

// GuestSetup is what a plain Pi offers before it has reached a server.
func GuestSetup() (api.Setup, error) {
	tools, err := api.Tools(api.LeadCommands())
	return api.Setup{Tools: tools, Commands: slashCommands()}, err
}
