package server

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"pimux/panes"
	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/teams/graph"
)

// maxShells bounds the panes of `pane new`.
const maxShells = 512

// A shell is a pane that runs any command.
type shell struct {
	id, name string
	pane     *panes.Pane
	exit     string
}

func (sh *shell) view() api.Pane {
	p := api.Pane{Pane: sh.id, Name: sh.name, Exit: sh.exit}
	if sh.exit == "" {
		p.PID = sh.pane.PID()
	}
	return p
}

func describeExit(exit panes.Exit) string {
	if exit.Signal != 0 {
		return fmt.Sprintf("ended by a signal (%s)", exit.Signal)
	}
	return fmt.Sprintf("exited with code %d", exit.Code)
}

func (s *Server) newPane(from caller, args api.PaneNewArgs) (api.Pane, error) {
	if len(s.shells) >= maxShells {
		return api.Pane{}, fmt.Errorf("there are already %d panes, which is the limit", maxShells)
	}
	argv := args.Command
	if len(argv) == 0 {
		argv = []string{cmp.Or(getenv(from.Env, "SHELL"), "/bin/sh")}
	}
	s.paneSeq++
	sh := &shell{id: strconv.Itoa(s.paneSeq), name: sessions.Clip(strings.Join(append([]string{filepath.Base(argv[0])}, argv[1:]...), " "), 200)}
	env := s.paneEnv(api.CleanEnv(from.Env), sh.id) // no mark: what a person detaches from a shell is theirs to end
	var err error
	sh.pane, err = s.hub.Start(panes.Spec{ID: sh.id, Argv: argv, Env: env, Dir: cmp.Or(from.Dir, s.project.Root), OnExit: func(exit panes.Exit) {
		go s.post(func() {
			// A command's output stays until the pane is closed; a shell that the person left has none.
			if sh.exit = describeExit(exit); len(args.Command) == 0 {
				s.removeShell(sh)
			}
			s.touch()
		})
	}})
	if err != nil {
		return api.Pane{}, api.BadInput(err)
	}
	s.shells = append(s.shells, sh)
	if s.touch(); !args.Hidden {
		s.show(api.CuePane, sh.id)
	}
	return sh.view(), nil
}

func (s *Server) removeShell(sh *shell) {
	s.hub.Remove(sh.id)
	s.shells = slices.DeleteFunc(s.shells, func(other *shell) bool { return other == sh })
	s.touch()
}

func (s *Server) stopPane(from caller, args api.PaneArgs) (api.None, error) {
	if i := slices.IndexFunc(s.shells, func(sh *shell) bool { return sh.id == args.Pane }); i >= 0 {
		s.removeShell(s.shells[i])
		return api.None{}, nil
	}
	if args.Pane == api.LeadPane && s.lead != nil {
		s.lead.stop()
		return api.None{}, nil
	}
	id, name, ok := strings.Cut(args.Pane, "/")
	if !ok {
		return api.None{}, api.Errorf(api.CodeInput, "there is no pane %q; a pane is lead, a number, or ID/MEMBER", args.Pane)
	}
	m, err := s.findMember(from, api.MemberArgs{Session: id, Member: name})
	if err != nil {
		return api.None{}, err
	}
	m.sess.EndActive(m.name, graph.Cancelled, "stopped by the user", time.Now())
	m.stop()
	s.touch()
	return api.None{}, s.commit(m.sess)
}
