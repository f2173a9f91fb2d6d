package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"pimux/sessions/api"
	"pimux/sessions/client"
	"pimux/sessions/command"
	"pimux/sessions/server"
	"pimux/sessions/store"
	"pimux/sessions/view"
)

// A cli is one invocation of the program.
type cli struct {
	json    bool
	project api.Project
	client  *client.Client
}

func (c *cli) findProject() error {
	dir, err := os.Getwd()
	if err != nil {
		return fmt.Errorf("the working folder is missing; restore it or change to another: %w", err)
	}
	if c.project, err = client.FindProject(dir); err != nil {
		return err
	}
	_ = store.Refresh(c.project.Root) // a command that needs the sessions meets the same error, and the others work
	return nil
}

func (c *cli) store() store.Store { return store.New(c.project.Root) }

// connect returns a connection to the server, which it starts if there is none.
func (c *cli) connect() (remote *client.Client, err error) {
	if c.client == nil {
		c.client, err = client.Connect(c.project)
	}
	return c.client, err
}

func (c *cli) close() {
	if c.client != nil {
		c.client.Close()
	}
}

// Call implements api.Conn. A command that needs no server runs in this process.
func (c *cli) Call(ctx context.Context, name string, args, result any) error {
	if local := c.local(); local.Has(name) {
		return local.Call(ctx, name, args, result)
	}
	remote, err := c.connect()
	if err != nil {
		return err
	}
	return remote.Call(ctx, name, args, result)
}

func (c *cli) local() command.Local {
	return command.NewLocal(c.project.Root, caller(), command.Sessions{
		Live: c.live,
		Read: func(ctx context.Context, _ server.Caller, prefix string) (view.Session, error) {
			v, err := c.view(ctx, prefix)
			if err != nil {
				return view.Session{}, err
			}
			return *v, nil
		},
	})
}

func call[A, R any](ctx context.Context, c *cli, m api.Method[A, R], args A) (R, error) {
	return m.Call(ctx, c, args)
}

// scope names the session whose id starts with prefix, or all if that is empty.
func (c *cli) scope(ctx context.Context, prefix string) (api.Scope, error) {
	if prefix == "" {
		return api.Scope{}, nil
	}
	v, err := c.find(ctx, prefix)
	return api.Scope{Sessions: []string{v.ID}}, err
}

// live returns the sessions that the server holds, for Store.List and Store.Find. It starts no server.
func (c *cli) live(ctx context.Context) ([]view.Session, error) {
	remote, err := client.Dial(c.project)
	if errors.Is(err, api.ErrNoServer) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer remote.Close()
	fleet, err := api.Watch.Call(ctx, remote, api.WatchArgs{})
	return fleet.Sessions, err
}

// caller says who runs this command. Pi sets the variable in its shell.
func caller() api.Who {
	if os.Getenv("PI_SESSION_ID") != "" {
		return api.Agent
	}
	return api.Person
}

// find returns the session whose id starts with prefix. One that a server holds lacks its long texts.
func (c *cli) find(ctx context.Context, prefix string) (view.Session, error) {
	prefix = cmp.Or(prefix, " ") // an empty one would mean all
	if caller() == api.Agent {   // the server knows which sessions an agent owns
		views, err := call(ctx, c, api.Status, api.StatusArgs{Session: prefix})
		if err != nil {
			return view.Session{}, err
		}
		return views[0], nil
	}
	live, err := c.live(ctx)
	if err != nil {
		return view.Session{}, err
	}
	v, err := c.store().Find(prefix, live)
	if _, ok := errors.AsType[*store.IDError](err); ok {
		err = api.BadInput(err)
	}
	return v, err
}

// view returns the session whose id starts with prefix, in full. It starts no server for a person.
func (c *cli) view(ctx context.Context, prefix string) (*view.Session, error) {
	remote, err := client.Dial(c.project)
	if errors.Is(err, api.ErrNoServer) {
		v, err := c.find(ctx, prefix)
		return &v, err
	}
	if err != nil {
		return nil, err
	}
	defer remote.Close()
	views, err := api.Status.Call(ctx, remote, api.StatusArgs{Session: cmp.Or(prefix, " ")})
	if err != nil {
		return nil, err
	}
	return &views[0], nil
}
