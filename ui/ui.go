// Package ui is the screen that people attach to: the fleet's sidebar, the panes, steering, and the
// views and dialogs that open over them. It can do only what the server's socket lets any client do.
//
// It is a tview application. This package has the layout, the focus and the modes, and each view has a package of its own.
// All state belongs to the terminal's UI goroutine.
package ui

import (
	"context"
	"errors"
	"fmt"
	"net"
	"path/filepath"

	"pimux/keymap"
	"pimux/panes"
	"pimux/sessions/api"
	"pimux/themes"
	"pimux/ui/base"
	"pimux/ui/fleet"
	"pimux/ui/palette"
	"pimux/ui/steer"
	"pimux/ui/term"
)

// Settings are what the user's configuration decides.
type Settings struct {
	Keys         *keymap.Map
	Theme        *themes.Theme
	SidebarWidth int
	Mouse        bool
	// Bell and Desktop are the ways to tell the person that a member needs them or a team has ended.
	Bell, Desktop bool
	// Problems say what was wrong in the configuration, and so ignored.
	Problems []string
}

// A Client is a connection to a server, which can open another for the panes.
type Client interface {
	api.Conn
	Screen() (net.Conn, error)
}

// Options are the arguments of Run.
type Options struct {
	Client   Client
	Project  api.Project
	Settings Settings
	// Changes brings the settings again whenever they change. It may be nil.
	Changes <-chan Settings
	Local   palette.Local
}

// ErrDemo is Run's result when the person chose to see the demo.
var ErrDemo = errors.New("the demo was chosen")

// ErrDetached is Run's result when the person left the server running.
var ErrDetached = errors.New("the person detached")

// Run takes over the terminal until the person detaches, ctx ends or the server is gone.
func Run(ctx context.Context, opts Options) (err error) {
	terminal, err := term.Open()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	env := base.New(terminal, opts.Settings.Theme, opts.Settings.Keys)
	source := fleet.NewSource(ctx, env, opts.Client)
	source.Name = filepath.Base(opts.Project.Root)
	source.State, err = source.Fetch(ctx, api.Watch, api.WatchArgs{})
	if err != nil {
		return err
	}
	conn, err := opts.Client.Screen()
	if err != nil {
		return err
	}
	viewer := panes.NewViewer(conn, terminal.Redraw)
	defer viewer.Close()
	source.Panes = viewer

	a := newApp(env, terminal, opts.Settings, opts.Local, source)
	saveDrafts := a.outbox.Restore(steer.DraftsPath(opts.Project))
	defer func() {
		if lost := saveDrafts(); lost != nil {
			if errors.Is(err, ErrDetached) {
				err = nil
			}
			err = errors.Join(err, fmt.Errorf("your unsent drafts could not be kept: %w", lost))
		}
	}()
	defer env.Stack.CloseAll()
	a.outbox.Recall(source)
	version := source.State.Version
	terminal.Go(func() {
		if err := source.Watch(version, func(state api.Fleet) { a.update(source, state) }); err != nil {
			env.Post(func() { a.quit(err) })
		}
	})
	terminal.Go(func() {
		for {
			select {
			case settings := <-opts.Changes:
				env.Post(func() { a.configure(settings) })
			case <-viewer.Done():
				env.Post(func() { a.quit(api.ErrServerGone) })
				return
			case <-ctx.Done():
				terminal.Stop()
				return
			}
		}
	})
	if err := terminal.Run(env.App, a.router.handle); err != nil {
		return err
	}
	if a.palette.StoppedServer {
		return nil
	}
	return a.result
}
