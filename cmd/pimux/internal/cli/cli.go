package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"pimux/sessions/api"
	"pimux/sessions/store"
	"pimux/sessions/view"
)

// A cli is one invocation of the program.
type cli struct {
	json    bool
	project api.Project
	client  *api.Client
}

func (c *cli) findProject() error {
	dir, err := os.Getwd()
	if err == nil {
		c.project, err = api.FindProject(dir)
	}
	if err != nil {
		return fmt.Errorf("the working folder is missing; restore it or change to another: %w", err)
	}
	_ = store.Refresh(c.project.Root) // a command that needs the sessions meets the same error, and the others work
	return nil
}

func (c *cli) store() store.Store { return store.New(c.project.Root) }

// connect returns a connection to the server, which it starts if there is none.
func (c *cli) connect() (client *api.Client, err error) {
	if c.client == nil {
		c.client, err = api.Connect(c.project)
	}
	return c.client, err
}

func (c *cli) close() {
	if c.client != nil {
		c.client.Close()
	}
}

// call runs a command on the server.
func call[A, R any](ctx context.Context, c *cli, m api.Method[A, R], args A) (result R, err error) {
	client, err := c.connect()
	if err != nil {
		return result, err
	}
	return m.Call(ctx, client, args)
}

// live returns the sessions that the server holds, for Store.List and Store.Find. It starts no server.
func (c *cli) live(ctx context.Context) ([]view.Session, error) {
	client, err := api.Dial(c.project)
	if errors.Is(err, api.ErrNoServer) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer client.Close()
	fleet, err := api.Watch.Call(ctx, client, api.WatchArgs{})
	return fleet.Sessions, err
}

// caller says who runs this command. Pi sets the variable in its shell.
func caller() api.Who {
	if os.Getenv("PI_SESSION_ID") != "" {
		return api.Agent
	}
	return api.Person
}

// sessionsOrOne returns the session with an id, or for an empty id all of them.
func (c *cli) sessionsOrOne(ctx context.Context, id string) ([]view.Session, error) {
	if id != "" && caller() == api.Agent { // the server knows which sessions an agent owns
		return call(ctx, c, api.Status, api.StatusArgs{Session: id})
	}
	live, err := c.live(ctx)
	if err != nil {
		return nil, err
	}
	if id == "" {
		return c.store().List(live)
	}
	v, err := c.store().Find(id, live)
	if _, ok := errors.AsType[*store.IDError](err); ok {
		err = api.BadInput(err)
	}
	return []view.Session{v}, err
}

// view returns the session whose id starts with prefix, in full. It starts no server for a person.
func (c *cli) view(ctx context.Context, prefix string) (*view.Session, error) {
	client, err := api.Dial(c.project)
	var views []view.Session
	if err == nil {
		defer client.Close()
		views, err = api.Status.Call(ctx, client, api.StatusArgs{Session: cmp.Or(prefix, " ")})
	} else if errors.Is(err, api.ErrNoServer) {
		views, err = c.sessionsOrOne(ctx, cmp.Or(prefix, " "))
	}
	if err != nil {
		return nil, err
	}
	return &views[0], nil
}
