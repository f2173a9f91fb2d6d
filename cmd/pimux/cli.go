package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/ui/cells"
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
	return nil
}

func (c *cli) store() sessions.Store { return sessions.NewStore(c.project.Root) }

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
func (c *cli) live(ctx context.Context) ([]sessions.View, error) {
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

// print writes a result to standard output: as JSON, or as api.Describe words it.
func (c *cli) print(result any) error {
	if c.json {
		encoder := json.NewEncoder(os.Stdout)
		encoder.SetEscapeHTML(false)
		if isTerminal(os.Stdout) {
			encoder.SetIndent("", "  ")
		}
		return encoder.Encode(result)
	}
	text := api.Describe(result)
	if text == "" {
		return nil
	}
	_, err := fmt.Println(printable(text))
	return err
}

// printLines writes values as JSON, one a line.
func printLines[T any](values []T) error {
	encoder := json.NewEncoder(os.Stdout)
	for _, value := range values {
		if err := encoder.Encode(value); err != nil {
			return err
		}
	}
	return nil
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// printable keeps text from users and agents from acting on the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}

// oneLine fits text into a line of at most width cells.
func oneLine(text string, width int) string {
	return cells.Truncate(sessions.OneLine(sessions.Clip(text, 8*width)), width)
}
