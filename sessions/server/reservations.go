package server

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"pimux/sessions"
	"pimux/sessions/agent"
	"pimux/sessions/api"
	"pimux/sessions/reserve"
)

// Reservations are the project's, so that teams and guests respect each other's. They end with a
// task or a process, so none outlives the server and only the feed records them.

// A Reservation keeps others from editing what an agent works on.
type Reservation = reserve.Reservation[*agent.Agent]

// taskPaths follows the reservations of one run of a task.
type taskPaths struct {
	run agent.Run
	// owed are the task's own paths that somebody else still holds.
	owed []string
}

// Reservations returns the table, for reading.
func (tx *Tx) Reservations() *reserve.Table[*agent.Agent] { return &tx.fleet.reservations }

// Place is where an agent's paths are resolved.
func (tx *Tx) Place(a *agent.Agent) reserve.Place {
	if l := a.Lead(); l != nil {
		return reserve.Place{Dir: l.Join.Dir, Root: tx.fleet.project.Root, Home: api.Getenv(l.Env, "HOME")}
	}
	sess := tx.SessionOf(a)
	place := reserve.Place{Dir: tx.Workplace(a).Dir(), Home: api.Getenv(sess.Launcher.Env, "HOME")}
	if sess.Isolated(a.Name) {
		place.Alias = "/\x00" + sess.ID
	}
	return place
}

// Reserve gives an agent all the patterns, or none.
func (tx *Tx) Reserve(a *agent.Agent, reason string, patterns ...reserve.Pattern) error {
	added, clash, err := tx.fleet.reservations.Claim(a, sessions.Clip(reason, 200), patterns...)
	if clash != nil {
		return errors.New(DescribeClash(clash, a))
	}
	if len(added) > 0 {
		tx.Note(a, sessions.EventReserve, strings.TrimSuffix(strings.Join(added, ", ")+": "+reason, ": "))
		tx.changed = true
	}
	return err
}

// ReservePaths is Reserve for paths as the agent spells them.
func (tx *Tx) ReservePaths(a *agent.Agent, reason string, paths ...string) error {
	patterns, err := tx.Place(a).ParseAll(paths)
	if err != nil {
		return err
	}
	return tx.Reserve(a, reason, patterns...)
}

// Unreserve ends an agent's reservations, or those that overlap the patterns, and returns what they covered.
func (tx *Tx) Unreserve(a *agent.Agent, patterns ...reserve.Pattern) []string {
	released := tx.fleet.reservations.Release(a, patterns...)
	if len(released) > 0 {
		tx.Note(a, sessions.EventRelease, strings.Join(released, ", "))
		tx.changed = true
		tx.lookAtAll() // a task may be owed these paths
	}
	return released
}

// DescribeClash names a reservation's holder as another agent would address a message to it.
func DescribeClash(r *Reservation, to *agent.Agent) string {
	holder := r.Holder.ID
	if sess := to.Session(); sess != nil {
		holder = r.Holder.NameIn(sess)
	}
	text := fmt.Sprintf("%s is reserved by %s", r.Text, holder)
	if r.Reason != "" {
		text += " (" + r.Reason + ")"
	}
	return text
}

// reserveTaskPaths ends the reservations of runs that are over, and then makes those of the active
// tasks. A path that another holds comes to a task once that one lets go.
func (tx *Tx) reserveTaskPaths(sess *Session) {
	all := tx.fleet.taskPaths
	for a, paths := range all {
		if a.Session() == sess.Session && paths.run != a.Member().ActiveRun() {
			delete(all, a)
			tx.Unreserve(a)
		}
	}
	for _, t := range sess.Graph.Actives() {
		m := sess.Agent(t.Member).Member()
		if m == nil {
			continue
		}
		fresh := all[m.Agent] == nil
		if fresh {
			all[m.Agent] = &taskPaths{m.ActiveRun(), slices.Clone(t.Paths)}
		}
		all[m.Agent].owed = slices.DeleteFunc(all[m.Agent].owed, func(path string) bool {
			err := tx.ReservePaths(m.Agent, "its task owns it", path)
			if err != nil && fresh {
				tx.Note(m.Agent, sessions.EventWarning, err.Error())
				sess.Inform(m.Name, fmt.Sprintf("%s is not yours yet: %v", path, err), tx.Now)
			}
			return err == nil
		})
	}
}
