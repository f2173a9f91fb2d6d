package command

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"pimux/panes"
	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/server"
)

const (
	// maxShells bounds the panes of `pane new`.
	maxShells    = 512
	shellService = "shells"
)

// shells are the panes that run any command.
type shells struct {
	loop    *server.Loop
	hub     *panes.Hub
	project api.Project
	// last is the number of the latest. It is the loop's.
	last int
}

func (h *shells) open(_ context.Context, from server.Caller, args api.PaneNewArgs) (api.Pane, error) {
	id, err := h.loop.Get(func(tx *server.Tx) (string, error) {
		if len(tx.Service(shellService).Panes) >= maxShells {
			return "", fmt.Errorf("there are already %d panes, which is the limit", maxShells)
		}
		h.last++
		return strconv.Itoa(h.last), nil
	})
	if err != nil {
		return api.Pane{}, err
	}
	argv := args.Command
	if len(argv) == 0 {
		argv = []string{cmp.Or(api.Getenv(from.Env, "SHELL"), "/bin/sh")}
	}
	listed := make(chan struct{})
	defer close(listed)
	// It gets no mark: what a person detaches from a shell is theirs to end.
	env := append(api.CleanEnv(from.Env), h.project.PaneEntry(id))
	pane, err := h.hub.Start(panes.Spec{ID: id, Argv: argv, Env: env, Dir: cmp.Or(from.Dir, h.project.Root), OnExit: func(exit panes.Exit) {
		go func() {
			<-listed
			h.loop.Post(func(tx *server.Tx) { h.exited(tx, id, exit, len(args.Command) > 0) })
		}()
	}})
	if err != nil {
		return api.Pane{}, api.BadInput(err)
	}
	name := strings.Join(append([]string{filepath.Base(argv[0])}, argv[1:]...), " ")
	shell := api.Pane{Pane: id, Name: sessions.Clip(name, 200), PID: pane.PID()}
	return shell, h.loop.Update(func(tx *server.Tx) error {
		publishShells(tx, append(shellsOf(tx), shell))
		if !args.Hidden {
			tx.Cue(api.CuePane, id)
		}
		return nil
	})
}

// exited keeps a command's output until its pane is closed. A shell that the person has left has none.
func (h *shells) exited(tx *server.Tx, id string, exit panes.Exit, keep bool) {
	if !keep {
		h.close(tx, id)
		return
	}
	all := shellsOf(tx)
	for i := range all {
		if all[i].Pane == id {
			all[i].PID, all[i].Exit = 0, exit.String()
		}
	}
	publishShells(tx, all)
}

// close reports whether there was such a pane.
func (h *shells) close(tx *server.Tx, id string) bool {
	all := shellsOf(tx)
	i := slices.IndexFunc(all, func(p api.Pane) bool { return p.Pane == id })
	if i >= 0 {
		h.hub.Remove(id)
		publishShells(tx, slices.Delete(all, i, i+1))
	}
	return i >= 0
}

func shellsOf(tx *server.Tx) []api.Pane { return slices.Clone(tx.Service(shellService).Panes) }

func publishShells(tx *server.Tx, all []api.Pane) {
	tx.Publish(shellService, server.Service{Panes: all, Busy: slices.ContainsFunc(all, func(p api.Pane) bool { return p.Exit == "" })})
}
