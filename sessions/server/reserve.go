package server

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/reserve"
	"pimux/teams/graph"
)

// Reservations are the project's, so that teams and guests respect each other's. They end with a
// task or a process, so none outlives the server and only the feed records them.

type reservation = reserve.Reservation[*agent]

// describeClash names the holder as the agent would address a message to it.
func describeClash(r *reservation, to *agent) string {
	holder := r.Holder.role.label()
	if m, ok := to.role.(*member); ok {
		var sp speaker
		sp.member, _ = r.Holder.role.(*member)
		sp.lead, _ = r.Holder.role.(*lead)
		holder = sp.nameIn(m.sess)
	}
	text := fmt.Sprintf("%s is reserved by %s", r.Text, holder)
	if r.Reason != "" {
		text += " (" + r.Reason + ")"
	}
	return text
}

// claim reserves all the paths for an agent, or none.
func (s *Server) claim(a *agent, paths []string, reason string) error {
	patterns, err := parsePatterns(a, paths)
	if err != nil {
		return err
	}
	return s.record(a, patterns, reason)
}

func parsePatterns(a *agent, paths []string) (patterns []reserve.Pattern, err error) {
	patterns = make([]reserve.Pattern, len(paths))
	for i, path := range paths {
		if patterns[i], err = a.role.place().Parse(path); err != nil {
			return nil, err
		}
	}
	return patterns, nil
}

func (s *Server) record(a *agent, patterns []reserve.Pattern, reason string) error {
	added, clash, err := s.reservations.Claim(a, sessions.Clip(reason, 200), patterns...)
	if clash != nil {
		return errors.New(describeClash(clash, a))
	}
	if len(added) > 0 {
		a.role.note(sessions.EventReserve, strings.TrimSuffix(strings.Join(added, ", ")+": "+reason, ": "))
		s.touch()
	}
	return err
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// releaseAll ends an agent's reservations, or those that overlap the patterns.
func (s *Server) releaseAll(a *agent, patterns ...reserve.Pattern) []string {
	released := s.reservations.Release(a, patterns...)
	if len(released) > 0 {
		a.role.note(sessions.EventRelease, strings.Join(released, ", "))
		s.touch()
		s.wakeStarters() // a task may be owed these paths
	}
	return released
}

// keepReservations ends those of the member's last task, and makes those of its present one. A path
// that another holds comes to it once that one lets go.
func (m *member) keepReservations(t *graph.Task) {
	run := m.currentRun()
	fresh := m.reservedFor != run
	if fresh {
		m.server.releaseAll(&m.agent)
		m.reservedFor, m.edited, m.shelled, m.fingerprint, m.owed = run, false, false, "", nil
		if run != "" {
			m.owed = slices.Clone(t.Paths)
		}
	}
	m.owed = slices.DeleteFunc(m.owed, func(path string) bool {
		err := m.server.claim(&m.agent, []string{path}, "its task owns it")
		if err != nil && fresh {
			m.note(sessions.EventWarning, err.Error())
			m.sess.Inform(m.name, fmt.Sprintf("%s is not yours yet: %v", path, err), time.Now())
		}
		return err == nil
	})
}

func (s *Server) reserve(from caller, args api.ReserveArgs) (api.Reply, error) {
	a, err := from.linked()
	if err != nil {
		return api.Reply{}, err
	}
	if !args.Release {
		if len(args.Paths) == 0 {
			return api.Reply{}, api.Errorf(api.CodeInput, "name the paths to reserve")
		}
		if err := s.claim(a, args.Paths, args.Reason); err != nil {
			return api.Reply{}, fmt.Errorf("nothing was reserved: %w", err)
		}
		return api.Reply{Text: "Reserved."}, nil
	}
	patterns, err := parsePatterns(a, args.Paths)
	if err != nil {
		return api.Reply{}, err
	}
	return api.Reply{Text: fmt.Sprintf("Released [%s].", strings.Join(s.releaseAll(a, patterns...), ", "))}, nil
}

// guardEdit decides about an edit or a write that an agent is about to make.
func (s *Server) guardEdit(a *agent, path string) string {
	file := a.role.place().File(path)
	r := s.reservations.Over(file)
	if r != nil && r.Holder != a {
		return describeClash(r, a) + ". Do not change it by other means. Work on something else, ask the holder with team_message, or say that you are blocked."
	}
	m, ok := a.role.(*member)
	if !ok {
		return ""
	}
	if why := m.mayEdit(file); why != "" {
		return why
	}
	if r == nil && m.place().Alias == "" { // in a worktree nobody else's work is at stake
		if err := s.record(a, []reserve.Pattern{file}, "editing it"); err != nil {
			return err.Error()
		}
	}
	return ""
}

func (m *member) place() reserve.Place {
	place := reserve.Place{Dir: m.dir(), Home: getenv(m.sess.launch.env, "HOME")}
	if m.sess.Isolated(m.name) {
		place.Alias = "/\x00" + m.sess.ID
	}
	return place
}

// mayEdit says why a member must not change a file, or returns "".
func (m *member) mayEdit(file reserve.Pattern) string {
	if !m.onTask() {
		return sessions.ErrNoTask.Error()
	}
	if rel, err := filepath.Rel(m.server.project.Root, file.Path); m.sess.Isolated(m.name) && filepath.IsAbs(file.Text) && err == nil && filepath.IsLocal(rel) {
		return fmt.Sprintf("%s is in the user's checkout. Your copy is %s.", file.Path, filepath.Join(m.dir(), rel))
	}
	m.touch()
	return ""
}
