package server

import (
	"fmt"
	"os"
	"strings"
	"time"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/reserve"
)

// Reservations are the project's, so that teams and guests respect each other's. They end with a
// task or a process, so none outlives the server and only the feed records them.

type reservation = reserve.Reservation[*agent]

func describeClash(r *reservation) string {
	text := fmt.Sprintf("%s is reserved by %s", r.Text, r.Holder.role.label())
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
	for _, p := range patterns {
		if clash := s.reservations.Clash(a, p); clash != nil {
			return fmt.Errorf("nothing was reserved: %s", describeClash(clash))
		}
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
	var added []string
	for _, p := range patterns {
		fresh, err := s.reservations.Add(reservation{Pattern: p, Holder: a, Reason: sessions.Clip(reason, 200), Checked: time.Now(), Existed: exists(p.Path)})
		if err != nil {
			return err
		}
		if fresh {
			added = append(added, p.Text)
		}
	}
	if len(added) > 0 {
		a.role.note(sessions.EventReserve, strings.TrimSuffix(strings.Join(added, ", ")+": "+reason, ": "))
		s.touch()
	}
	return nil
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
	}
	return released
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
		return api.Reply{Text: "Reserved."}, s.claim(a, args.Paths, args.Reason)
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
	if clash := s.reservations.Clash(a, file); clash != nil {
		return describeClash(clash) + ". Do not change it by other means. Work on something else, ask the holder with team_message, or say that you are blocked."
	}
	m, ok := a.role.(*member)
	if !ok {
		return ""
	}
	if why := m.mayEdit(file); why != "" {
		return why
	}
	if m.place().Alias == "" { // in a worktree nobody else's work is at stake
		if err := s.record(a, []reserve.Pattern{file}, "editing it"); err != nil {
			return err.Error()
		}
	}
	return ""
}

// auditReservations follows an agent's tool calls. No guard sees what a shell command does, so after
// one the feed flags what changed under the reservations of holders that ran no tool meanwhile.
func (s *Server) auditReservations(by *agent, shell bool) {
	now := time.Now()
	var suspects []reservation
	for _, r := range s.reservations.All() {
		if r.Holder != by && (!shell || r.Holder.report.Activity != "") {
			continue
		}
		if r.Holder != by {
			suspects = append(suspects, *r)
		}
		r.Checked, r.Existed = now, exists(r.Path)
	}
	if len(suspects) == 0 {
		return
	}
	go func() {
		for _, r := range suspects {
			changed := r.Modified(r.Checked, now)
			if changed == "" && r.Existed && !exists(r.Path) {
				changed = r.Path
			}
			if changed != "" {
				s.post(func() {
					r.Holder.role.note(sessions.EventWarning, fmt.Sprintf("%s changed while %s ran a command and its holder did not",
						r.Holder.role.place().File(changed).Text, by.role.label()))
				})
			}
		}
	}()
}
