// Package ui is the screen that people attach to: the fleet's sidebar, the panes, steering, and the
// views and dialogs that open over them. It can do only what the server's socket lets any client do.
//
// All state belongs to the terminal's UI goroutine. A key is looked up in the key map and runs a row
// of the table in actions.go; whatever takes the keys for a while is a layer (layers.go).
package ui

import (
	"context"
	"errors"
	"fmt"

	"pimux/keymap"
	"pimux/panes"
	"pimux/sessions/api"
	"pimux/themes"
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

// Options are the arguments of Run.
type Options struct {
	Client   *api.Client
	Settings Settings
	// Changes brings the settings again whenever they change. It may be nil.
	Changes <-chan Settings
	Local   Local
}

// Local runs a command line of the CLI without a terminal, and returns all that it has printed.
type Local func(ctx context.Context, words []string) (string, error)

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
	fleet, err := api.Watch.Call(ctx, opts.Client, api.WatchArgs{})
	if err != nil {
		return err
	}
	conn, err := opts.Client.Screen()
	if err != nil {
		return err
	}
	viewer := panes.NewViewer(conn, terminal.Redraw)
	defer viewer.Close()

	a := newApp(ctx, opts.Client, viewer, terminal, opts.Settings, fleet)
	a.client, a.project, a.local = opts.Client, opts.Client.Project, opts.Local
	saveDrafts := a.steering.restore(draftsPath(a.project))
	defer func() {
		if lost := saveDrafts(); lost != nil {
			if errors.Is(err, ErrDetached) {
				err = nil
			}
			err = errors.Join(err, fmt.Errorf("your unsent drafts could not be kept: %w", lost))
		}
	}()
	defer a.closeLayers()
	a.recallSent()
	terminal.Go(func() { a.follow(fleet.Version) })
	terminal.Go(func() {
		for {
			select {
			case settings := <-opts.Changes:
				a.post(func() { a.configure(settings) })
			case <-viewer.Done():
				a.post(func() { a.quit(api.ErrServerGone) })
				return
			case <-ctx.Done():
				terminal.Stop()
				return
			}
		}
	})
	if err := terminal.Run(a, a.handle); err != nil {
		return err
	}
	if a.stoppingServer {
		return nil
	}
	return a.result
}
